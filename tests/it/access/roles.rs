//! `probity rbac`.

use super::manifests::*;
use crate::support::{self, Scratch};

fn roles(objects: &[Manifest]) -> String {
    let run = Scratch::new().run_with_stdin(&["rbac", "-"], yaml(objects));
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout
}

#[test]
fn rules_are_merged_but_never_widened() {
    let script = "kubectl label pod \"$HOSTNAME\" a=b\nkubectl get cm,secret a\nkubectl get pod b\n\
        kubectl auth can-i list pods";
    let expected = r#"# ServiceAccount app in namespace shop
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: app-scripts, namespace: shop}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    resourceNames: [a]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: app-scripts, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: app-scripts}
subjects:
  - {kind: ServiceAccount, name: app, namespace: shop}
"#;
    assert_eq!(roles(&[job(script)]).trim_start_matches("---\n"), expected);
}

#[test]
fn the_output_answers_every_finding() {
    let script = "kubectl scale deploy web --replicas=0 -n infra\nkubectl get nodes\n\
        kubectl get --raw /metrics\nkubectl get pod web\nkubectl delete pod web\n\
        kubectl exec web -- true\nkubectl label ns other a=b\nkubectl wait --for=delete job/1";
    let objects = [account(), job(script)];
    assert!(check(&objects).findings_of("rbac-missing").len() > 8);
    let run = support::check(&format!("{}---\n{}", yaml(&objects), roles(&objects)), &[]);
    assert_eq!(run.rules(), [] as [&str; 0], "{}", run.stdout);
}

#[test]
fn a_call_that_cannot_be_resolved_becomes_a_comment() {
    let output = roles(&[job("kubectl delete \"$(pick)\"\nkubectl get widgets")]);
    assert!(output.contains("its resource type is only known at run time"), "{output}");
    assert!(output.contains("`list` on `widgets`: not covered"), "{output}");
    assert!(output.lines().all(|line| line.starts_with('#') || line == "---"), "{output}");
}

#[test]
fn a_type_without_a_definition_takes_its_group_from_the_releases_rules() {
    let output = roles(&granted("kubectl delete widget w", "example.test", "widgets", "get"));
    assert!(output.contains("apiGroups: [example.test]\n    resources: [widgets]"), "{output}");
}
