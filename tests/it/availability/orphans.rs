//! `etcd-tls-orphan`.

use serde_json::{Value, json};

use super::build::*;

const RULE: &str = "etcd-tls-orphan";
const OPERATION: &str = "gardener.cloud/operation";
const FRONT_CA: [(&str, &str); 1] = [("etcd-ca", "front-ca")];

fn operator(args: &[&str]) -> Value {
    workload("Deployment", "etcd-druid")
        .within("operators")
        .pod_spec(container(json!({"args": args})))
}

fn operator_config(automatic: bool) -> Value {
    let text = format!(
        "apiVersion: config.druid.gardener.cloud/v1alpha1\nkind: OperatorConfiguration\n\
         controllers:\n  etcd:\n    enableEtcdSpecAutoReconcile: {automatic}\n"
    );
    config_map("settings").within("operators").with(json!({"data": {"config.yaml": text}}))
}

#[test]
fn each_block_is_one_finding_that_names_its_mounted_secrets() {
    let before = secure_etcd()
        .spec(json!({"etcd": {"peerUrlTls": tls("mesh")}, "backup": {"tls": tls("side")}}));
    let findings = change(&[before], &[etcd("kv")]).findings();
    assert_eq!(findings.len(), 3);
    let messages: Value = findings.iter().map(|finding| finding["message"].clone()).collect();
    assert_says(&messages, "client TLS Secrets front-ca, front-server and front-client without");
    assert_says(&messages, "peer TLS Secrets mesh-ca and mesh-server without");
    assert_says(&messages, "backup TLS Secrets side-ca, side-server and side-client without");
    assert_says(
        &findings[0]["help"],
        "kubectl annotate etcd kv -n shop gardener.cloud/operation=reconcile",
    );
}

#[test]
fn a_rename_orphans_only_the_old_name() {
    let renamed = json!({"etcd": {"clientUrlTls": {"serverTLSSecretRef": {"name": "new"}}}});
    let run = change(&[secure_etcd()], &[secure_etcd().spec(renamed)]);
    assert_says(&only(&run, RULE, "warning")["message"], "TLS Secret front-server without");
}

#[test]
fn changes_that_release_no_mounted_secret_are_silent() {
    let moved = json!({"tlsCASecretRef": {"dataKey": "bundle.crt", "namespace": "other"}});
    assert_silent(&change(
        &[secure_etcd()],
        &[secure_etcd().spec(json!({"etcd": {"clientUrlTls": moved}}))],
    ));
    let peer = etcd("kv").spec(json!({"etcd": {"peerUrlTls": tls("mesh")}}));
    let no_client =
        peer.clone().spec(json!({"etcd": {"peerUrlTls": {"clientTLSSecretRef": null}}}));
    assert_silent(&change(&[peer], &[no_client]));
    assert_silent(&change(&[etcd("kv")], &[secure_etcd()]));
    assert_silent(&change(&[secure_etcd()], &[etcd("other")]));
    assert_silent(&alone(&[etcd("kv")]));
}

#[test]
fn only_a_finalizer_field_in_the_same_namespace_protects() {
    let front_ca = json!({"name": "front-ca"});
    let with_neighbour = |spec: Value, namespace: &str| {
        alone(&[etcd("kv"), members(&FRONT_CA), etcd("other").spec(spec).within(namespace)])
    };
    let backup_tls = json!({"backup": {"tls": tls("front")}});
    assert_silent(&with_neighbour(backup_tls.clone(), "shop"));
    assert_silent(&with_neighbour(json!({"backup": {"store": {"secretRef": front_ca}}}), "shop"));
    only(&with_neighbour(backup_tls, "elsewhere"), RULE, "error");
    only(&with_neighbour(json!({"etcd": {"authSecretRef": front_ca}}), "shop"), RULE, "error");
    let peer_client = json!({"etcd": {"peerUrlTls": {"clientTLSSecretRef": front_ca}}});
    only(&with_neighbour(peer_client, "shop"), RULE, "error");
}

#[test]
fn another_operators_etcd_is_left_alone() {
    assert_silent(&alone(&[
        etcd("kv").with(json!({"apiVersion": "example.test/v1"})),
        members(&FRONT_CA),
    ]));
}

#[test]
fn every_volume_name_of_both_versions_is_known() {
    let blocks = [
        ("client", "etcd-ca etcd-server-tls etcd-client-tls"),
        ("client", "client-url-ca-etcd client-url-etcd-server-tls client-url-etcd-client-tls"),
        ("peer", "etcd-peer-ca etcd-peer-server-tls peer-url-ca-etcd peer-url-etcd-server-tls"),
        ("backup", "backup-restore-ca backup-restore-server-tls backup-restore-client-tls"),
    ];
    for (block, names) in blocks {
        for volume in names.split(' ') {
            let run = alone(&[etcd("kv"), members(&[(volume, "old")])]);
            assert_says(&only(&run, RULE, "error")["message"], &format!("{block} TLS Secret old"));
        }
    }
}

#[test]
fn other_volumes_count_only_without_the_operators_labels() {
    let injected = [("mesh-tls", "sidecar"), ("etcd-backup-secret", "store")];
    assert_silent(&alone(&[etcd("kv"), members(&injected)]));
    let plain = |mounts: &[(&str, &str)]| workload("StatefulSet", "kv").pod_spec(volumes(mounts));
    let v0_22 = plain(&injected).labelled("name", "etcd").labelled("instance", "kv");
    assert_silent(&alone(&[etcd("kv"), v0_22]));

    let run = alone(&[etcd("kv"), plain(&injected)]);
    assert_says(&only(&run, RULE, "error")["message"], "Secret sidecar without");
    let at = |path: &str| {
        let mounts = container(json!({"volumeMounts": [{"name": "v", "mountPath": path}]}));
        alone(&[etcd("kv"), plain(&[("v", "old")]).pod_spec(mounts)])
    };
    assert_says(&only(&at("/etc/ssl/peer"), RULE, "error")["message"], "peer TLS");
    assert_says(&only(&at("/backup/ca"), RULE, "error")["message"], "backup TLS");
    assert_silent(&at("/usr/local/cache"));
}

#[test]
fn an_observed_mount_fires_whatever_is_promised() {
    let promised = rolled_out(etcd("kv")).annotated(OPERATION, "reconcile");
    let input = [promised, members(&FRONT_CA), operator(&["--enable-etcd-spec-auto-reconcile"])];
    assert_eq!(only(&alone(&input), RULE, "error")["object"]["kind"], "Etcd");
}

#[test]
fn the_stateful_set_is_the_owned_one_before_the_namesake() {
    let owned = members(&FRONT_CA).metadata(json!({"name": "kv-members"}));
    only(&alone(&[etcd("kv"), owned, workload("StatefulSet", "kv")]), RULE, "error");
    assert_silent(&alone(&[etcd("kv"), members(&FRONT_CA).owned_by("Etcd", "other")]));
}

#[test]
fn pods_of_an_unfinished_rollout_count_once() {
    let old = |name| pod(name).owned_by("StatefulSet", "kv").spec(volumes(&FRONT_CA));
    let dump = [etcd("kv").live(), members(&[]), old("kv-0"), old("kv-1")];
    assert_says(&only(&alone(&dump), RULE, "error")["related"], "Pod kv-0 still mounts");
    only(&change(&dump, &[etcd("kv")]), RULE, "warning");
    only(&alone(&[etcd("kv").live(), old("kv-0")]), RULE, "error");
    assert_silent(&alone(&[
        etcd("kv").live(),
        members(&[]),
        old("x").owned_by("StatefulSet", "x"),
    ]));
}

#[test]
fn a_finished_rollout_is_silent() {
    assert_silent(&change(&[secure_etcd().live(), members(&[])], &[etcd("kv")]));
    assert_silent(&change(&[secure_etcd()], &[etcd("kv").live(), members(&[])]));
    assert_silent(&change(&[secure_etcd()], &[rolled_out(etcd("kv"))]));
    let generations_only = rolled_out(etcd("kv")).with(json!({"status": {"conditions": null}}));
    only(&change(&[secure_etcd()], &[generations_only]), RULE, "warning");
}

#[test]
fn only_an_earlier_state_without_pods_is_exempt() {
    assert_silent(&change(&[secure_etcd().replicas(0)], &[etcd("kv")]));
    only(&change(&[secure_etcd().replicas(3)], &[etcd("kv").replicas(0)]), RULE, "warning");

    let stopped = members(&FRONT_CA).replicas(0);
    assert_silent(&alone(&[etcd("kv").live(), stopped.clone()]));
    let mut dump = vec![secure_etcd().replicas(0).live(), stopped];
    assert_silent(&change(&dump, &[etcd("kv")]));
    dump.push(pod("kv-0").owned_by("StatefulSet", "kv").spec(volumes(&FRONT_CA)));
    only(&change(&dump, &[etcd("kv")]), RULE, "warning");

    let rendered =
        |count| workload("StatefulSet", "kv").pod_spec(volumes(&FRONT_CA)).replicas(count);
    only(&change(&[secure_etcd(), rendered(3)], &[etcd("kv"), rendered(0)]), RULE, "warning");
}

#[test]
fn an_etcd_is_new_if_the_earlier_render_has_only_a_plain_stateful_set() {
    let plain = workload("StatefulSet", "kv").pod_spec(volumes(&FRONT_CA));
    only(&change(&[plain.clone().live()], &[etcd("kv")]), RULE, "warning");
    assert_silent(&change(&[plain], &[etcd("kv")]));
}

#[test]
fn a_reconcile_request_silences_unless_suspended() {
    for key in [OPERATION, "druid.gardener.cloud/operation"] {
        assert_silent(&change(&[secure_etcd()], &[etcd("kv").annotated(key, "reconcile")]));
        only(&change(&[secure_etcd()], &[etcd("kv").annotated(key, "migrate")]), RULE, "warning");
    }
    only(
        &change(&[secure_etcd().annotated(OPERATION, "reconcile")], &[etcd("kv")]),
        RULE,
        "warning",
    );
    for key in ["suspend-etcd-spec-reconcile", "ignore-reconciliation"] {
        let key = format!("druid.gardener.cloud/{key}");
        let suspended = etcd("kv").annotated(OPERATION, "reconcile").annotated(&key, "false");
        let input = [suspended, operator(&["--enable-etcd-spec-auto-reconcile"])];
        assert_says(&only(&change(&[secure_etcd()], &input), RULE, "error")["help"], &key);
    }
}

#[test]
fn the_operators_flags_are_read_as_it_reads_them() {
    let with = |operator| change(&[secure_etcd()], &[etcd("kv"), operator]);
    assert_silent(&with(operator(&["--enable-etcd-spec-auto-reconcile"])));
    assert_silent(&with(operator(&["--ignore-operation-annotation=True"])));
    let manual = [
        operator(&[]),
        operator(&["--enable-etcd-spec-auto-reconcile", "--enable-etcd-spec-auto-reconcile=false"]),
        operator(&["--enable-etcd-spec-auto-reconcile"]).replicas(0),
        operator(&["--ignore-operation-annotation"]).metadata(json!({"name": "provider-aws"})),
    ];
    for operator in manual {
        only(&with(operator), RULE, "warning");
    }
}

#[test]
fn the_operators_configuration_counts_if_it_is_used() {
    let mount = json!({"volumes": [{"name": "config", "configMap": {"name": "settings"}}]});
    let with = |args: &[&str], automatic| {
        let operator = operator(args).pod_spec(mount.clone());
        change(&[secure_etcd()], &[etcd("kv"), operator, operator_config(automatic)])
    };
    assert_silent(&with(&["--config=/etc/druid/config.yaml"], true));
    assert_silent(&with(&["--config", "/etc/druid/config.yaml"], true));
    only(&with(&["--config=/etc/druid/config.yaml"], false), RULE, "warning");
    only(&with(&[], true), RULE, "warning");
    assert_silent(&change(&[secure_etcd()], &[etcd("kv"), operator_config(true)]));
}

#[test]
fn an_omitted_namespace_matches_a_dumps_only_candidate() {
    let render = [etcd("kv").without_namespace()];
    only(&change(&[secure_etcd().live()], &render), RULE, "warning");
    only(&change(&[members(&FRONT_CA)], &render), RULE, "warning");
    assert_silent(&change(&[secure_etcd().live()], &[secure_etcd().without_namespace()]));
    assert_silent(&change(&[secure_etcd().live(), secure_etcd().live().within("b")], &render));
    assert_silent(&change(&[secure_etcd().live()], &[etcd("kv").within("b")]));
}

#[test]
fn verbose_says_which_promise_keeps_the_rule_silent() {
    let verbose = |before: Value, input: &[Value]| {
        let run = states(&[before], input).run(&[&["check", "--verbose"], &CHANGE[..]].concat());
        assert_eq!(run.code, 0, "{run:?}");
        json!(run.stdout)
    };
    let asked = [etcd("kv").annotated(OPERATION, "reconcile")];
    assert_says(&verbose(secure_etcd(), &asked), "asks for a reconcile. Keep client TLS Secrets");
    let asked_before = secure_etcd().annotated(OPERATION, "reconcile");
    assert_says(&verbose(asked_before, &asked), "does not send it again");
    let automatic = [etcd("kv"), operator(&["--enable-etcd-spec-auto-reconcile"])];
    assert_says(&verbose(secure_etcd(), &automatic), "Deployment etcd-druid turns automatic");
}

#[test]
fn the_setting_promises_a_reconcile_and_no_more() {
    let with_setting = |input: &[Value]| {
        let scratch = states(&[secure_etcd()], input);
        scratch.write(".probity.yaml", "version: 1\netcd-auto-reconcile: true\n");
        scratch
    };
    let run = with_setting(&[etcd("kv")]).run(&[&["check", "--verbose"], &CHANGE[..]].concat());
    assert_eq!(run.code, 0, "{run:?}");
    assert_says(&json!(run.stdout), "`etcd-auto-reconcile` is set");
    let suspended = etcd("kv").annotated("druid.gardener.cloud/suspend-etcd-spec-reconcile", "");
    only(&with_setting(&[suspended]).check(&CHANGE), RULE, "error");
    only(&with_setting(&[etcd("kv"), members(&FRONT_CA)]).check(&CHANGE), RULE, "error");
}

#[test]
fn a_clusters_old_copy_of_the_etcd_protects_nothing() {
    let cluster = [secure_etcd().live(), members(&FRONT_CA)];
    only(&in_context(&cluster, &[etcd("kv")]), RULE, "error");
    only(&in_context(&cluster, &[etcd("kv").without_namespace()]), RULE, "error");
    assert_silent(&in_context(&cluster, &[secure_etcd().without_namespace()]));
    assert_silent(&in_context(&[etcd("kv").live(), members(&FRONT_CA)], &[secret("unrelated")]));
}
