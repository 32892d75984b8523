//! probity's answers against those of a real API server.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::cluster::{Cluster, Request};
use super::manifests::*;
use super::world::{Question, World};
use crate::support::{self, Scratch};

const SCRIPTS: usize = 2_000;
const CALLS_PER_SCRIPT: usize = 5;

/// Set `PROBITY_SEED` to try another world.
#[test]
#[ignore = "needs etcd, kube-apiserver, kube-controller-manager, kubectl, curl and openssl"]
fn ten_thousand_requests_get_the_servers_answer() {
    let seed = std::env::var("PROBITY_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut world = World(fastrand::Rng::with_seed(seed));
    let rbac = yaml(&world.objects());
    let scripts: Vec<_> = (0..SCRIPTS).map(|_| world.questions(CALLS_PER_SCRIPT)).collect();
    let questions: Vec<_> = scripts.iter().flatten().collect();

    let mut cluster = Cluster::start();
    cluster.create(&rbac, None);
    cluster.aggregate_roles();
    let reviews: Vec<_> = questions.iter().map(|question| question.review.clone()).collect();
    let theirs = cluster.allows(&reviews);
    let ours = allowed_by_probity(&rbac, &scripts);

    assert_eq!([theirs.len(), ours.len()], [10_000; 2]);
    let allowed = theirs.iter().filter(|&&is_allowed| is_allowed).count();
    assert!((2_000..8_000).contains(&allowed), "a lopsided world: {allowed} allowed");
    let differing = (0..questions.len()).filter(|&index| theirs[index] != ours[index]);
    let differing: Vec<_> =
        differing.map(|index| format!("server: {} {}", theirs[index], reviews[index])).collect();
    assert!(differing.is_empty(), "{} differ:\n{}", differing.len(), differing.join("\n"));
    println!("seed {seed}: {allowed} allowed, {} refused", questions.len() - allowed);
}

/// A request is allowed if no `rbac-missing` points at its line.
fn allowed_by_probity(rbac: &str, scripts: &[Vec<Question>]) -> Vec<bool> {
    let jobs = scripts.iter().enumerate().map(|(index, questions)| {
        let script: String =
            questions.iter().map(|question| format!("{}\n", question.command)).collect();
        let job = job(&script).named(&format!("job-{index}")).within(&questions[0].namespace);
        job.pod("serviceAccountName", questions[0].account)
    });
    let input = format!("{rbac}{}", yaml(&jobs.collect::<Vec<_>>()));
    let report = support::check(&input, &[]).json();
    assert_eq!([&report["errors"], &report["skipped"]], [&json!([]); 2]);
    let findings = report["findings"].as_array().unwrap().iter();
    let places = findings
        .filter(|finding| finding["rule"] == "rbac-missing")
        .flat_map(|finding| finding["related"].as_array().unwrap().iter().chain([finding]));
    let refused: HashSet<_> = places.map(|place| place["line"].as_u64().unwrap()).collect();
    let calls = input.lines().zip(1..).filter(|(line, _)| line.contains("curl"));
    calls.map(|(_, number)| !refused.contains(&number)).collect()
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, curl and openssl"]
fn the_printed_role_lets_the_patch_through_and_nothing_else() {
    let incident = support::read("testdata/cases/incidents/2-binding-removed/input.yaml");
    let roles = Scratch::new().run_with_stdin(&["rbac", "-"], incident).stdout;

    let mut cluster = Cluster::start();
    for namespace in ["shop", "other"] {
        cluster.kubectl(&format!("create namespace {namespace}"));
        cluster.kubectl(&format!("create serviceaccount default -n {namespace}"));
        cluster.kubectl(&format!("run queue-0 --image=example.test/queue -n {namespace}"));
    }
    cluster.kubectl("create serviceaccount queue -n shop");
    let token = cluster.kubectl("create token queue -n shop");
    let patch = |cluster: &Cluster, namespace: &str| {
        let path = format!("/api/v1/namespaces/{namespace}/pods/queue-0");
        let body = Some(json!({"metadata": {"labels": {"leader": "true"}}}));
        cluster.send(token.trim(), &[Request { method: "PATCH", path, body }])[0].0
    };
    let rules = |cluster: &Cluster, namespace: &str| -> HashSet<String> {
        let path = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews".into();
        let body = Some(json!({"spec": {"namespace": namespace}}));
        let (_, reply) =
            cluster.send(token.trim(), &[Request { method: "POST", path, body }]).remove(0);
        let status = &serde_json::from_str::<Value>(&reply).unwrap()["status"];
        let lists =
            ["resourceRules", "nonResourceRules"].map(|key| status[key].as_array().unwrap());
        lists.into_iter().flatten().map(Value::to_string).collect()
    };
    assert_eq!(patch(&cluster, "shop"), 403);
    let mut expected = rules(&cluster, "shop");

    cluster.create(&roles, Some("shop"));
    cluster.wait_for("kube-apiserver", |cluster| patch(cluster, "shop") == 200);
    assert_eq!(cluster.kubectl("get pod queue-0 -n shop -o jsonpath={..labels.leader}"), "true");
    assert_eq!(patch(&cluster, "other"), 403);
    assert_eq!(rules(&cluster, "other"), expected);
    expected
        .insert(json!({"verbs": ["patch"], "apiGroups": [""], "resources": ["pods"]}).to_string());
    assert_eq!(rules(&cluster, "shop"), expected);
}
