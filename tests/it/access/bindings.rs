use serde_json::Value;

use super::manifests::*;
use super::{assert_silent, only};
use crate::support;

const RULE: &str = "rbac-binding-broken";

fn reader() -> Manifest {
    role("", "pods", "get list")
}

#[test]
fn a_missing_role_is_traced_to_the_one_that_was_meant() {
    let typo = [reader().named("app-reader"), binding().with("/roleRef/name", "app-raeder")];
    only(&check(&typo), RULE, "warning", &["Role app-raeder", "`name: app-reader`"]);
    let kind = [cluster_role("", "pods", "get"), binding()];
    only(&check(&kind), RULE, "warning", &["is a ClusterRole", "`kind: ClusterRole`"]);
    let builtin = binding().with("/roleRef/name", "extension-apiserver-authentication-reader");
    only(&check(std::slice::from_ref(&builtin)), RULE, "warning", &["namespace kube-system"]);
    assert_silent(&check(&[builtin.within("kube-system")]), RULE);
}

#[test]
fn a_missing_role_with_a_foreign_name_is_only_a_note() {
    only(&check(&[binding()]), RULE, "warning", &["neither in the input nor built in"]);
    let foreign = binding().with("/roleRef/name", "platform-restricted");
    only(&check(&[foreign]), RULE, "note", &["Role platform-restricted"]);
}

#[test]
fn roles_that_come_with_the_cluster_or_the_context_are_there() {
    for name in ["view", "system:node-proxier", "system:openshift:scc:anyuid"] {
        assert_silent(&check(&[cluster_binding().with("/roleRef/name", name)]), RULE);
    }
    let typo = cluster_binding().with("/roleRef/name", "system:auth-delegater");
    only(&check(&[typo]), RULE, "warning", &["system:auth-delegator"]);
    assert_silent(&check_with(&[binding()], "--context", &[reader()]), RULE);
}

#[test]
fn what_the_server_would_reject_is_an_error() {
    let wrong_kind = [reader(), cluster_binding().with("/roleRef/kind", "Role")];
    only(&check(&wrong_kind), RULE, "error", &["reject"]);

    let nowhere = cluster_binding().with("/subjects/0/namespace", Value::Null);
    let plain = yaml(&[account(), nowhere.with("/roleRef/name", "view")]);
    assert_silent(&support::check(&plain, &[]), RULE);
    let rendered = plain.replace("---\n", "---\n# Source: app/templates/rbac.yaml\n");
    only(&support::check(&rendered, &[]), RULE, "error", &["has no namespace"]);
}

#[test]
fn a_subject_in_the_wrong_namespace_binds_nobody() {
    let stray = binding().with("/subjects/0/namespace", "default");
    let run = check(&[account(), reader(), stray.clone()]);
    only(&run, RULE, "warning", &["namespace default", "namespace: shop"]);
    assert_silent(&check(&[account(), account().within("default"), reader(), stray.clone()]), RULE);

    let unplaced = yaml(&[account().unplaced(), reader().unplaced(), stray.unplaced()]);
    assert_silent(&support::check(&unplaced, &[]), RULE);
    only(&support::check(&unplaced, &["-n", "shop"]), RULE, "warning", &[]);
}

#[test]
fn a_binding_that_goes_while_its_role_stays_is_lost() {
    let before = [account(), reader(), job("run"), binding()];
    only(
        &check_with(&before[..3], "--previous", &before),
        RULE,
        "warning",
        &["Job app", "kind: RoleBinding"],
    );
    assert_silent(&check_with(&[account(), job("run")], "--previous", &before), RULE);
    assert_silent(&check_with(&[account(), reader()], "--previous", &before), RULE);
}

#[test]
fn a_lost_binding_is_found_although_it_alone_named_the_namespace() {
    let before = [account(), reader(), job("run"), binding()].map(Manifest::unplaced);
    let finding = only(&check_with(&before[..3], "--previous", &before), RULE, "warning", &[]);
    assert!(!finding["help"].to_string().contains("namespace:"), "{finding}");
    assert_silent(&check_with(&before, "--previous", &before), RULE);
}

#[test]
fn a_binding_is_not_lost_if_another_role_takes_over() {
    let before = [account(), reader(), job("run"), binding()];
    let mut after = before.to_vec();
    after[3] = cluster_binding().with("/roleRef/name", "view");
    assert_silent(&check_with(&after, "--previous", &before), RULE);
}

#[test]
fn a_renamed_account_leaves_its_binding_behind() {
    let before = [account(), reader(), job("run"), binding()];
    let renamed = job("run").pod("serviceAccountName", "new");
    let mut after = vec![account().named("new"), reader(), renamed, binding()];
    only(&check_with(&after, "--previous", &before), RULE, "warning", &["ServiceAccount new"]);
    after.extend([account(), job("run").named("other")]);
    assert_silent(&check_with(&after, "--previous", &before), RULE);
}
