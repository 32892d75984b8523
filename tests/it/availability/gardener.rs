//! Placement under Gardener's high-availability webhook.

use serde_json::{Value, json};

use super::build::*;
use super::placement::{QUORUM, ZONES, quorum};

const CONTROL_PLANE: &str = "shoot--dev--blue";

fn ha(name: &str) -> String {
    format!("high-availability-config.resources.gardener.cloud/{name}")
}

fn namespace(tolerance: Option<&str>, zones: &str) -> Value {
    object("v1", "Namespace", "shop")
        .without_namespace()
        .labelled(&ha("consider"), "true")
        .metadata(
            json!({"annotations": {ha("failure-tolerance-type"): tolerance, ha("zones"): zones}}),
        )
}

fn shoot(tolerance: &str) -> Value {
    let availability = json!({"highAvailability": {"failureTolerance": {"type": tolerance}}});
    object("core.gardener.cloud/v1beta1", "Shoot", "blue")
        .within("garden-dev")
        .spec(json!({"controlPlane": availability}))
}

fn gateway() -> Value {
    workload("Deployment", "gateway").replicas(2)
}

fn bare_quorum() -> Value {
    quorum(json!({}))
}

#[test]
fn a_render_needs_no_constraint_where_the_webhook_adds_them() {
    assert_silent(&alone(&[namespace(Some("node"), "a"), bare_quorum(), gateway()]));
    assert_silent(&alone(&[namespace(Some("zone"), "a, b, c"), bare_quorum(), gateway()]));
    assert_silent(&alone(&[namespace(None, "a,b,c"), bare_quorum()]));
    only(&alone(&[namespace(None, "a"), bare_quorum()]), QUORUM, "warning");
}

#[test]
fn the_webhook_does_not_help_a_workload_that_it_never_sees() {
    let node = || namespace(Some("node"), "a");
    only(&alone(&[node(), gateway().labelled(&ha("skip"), "false")]), QUORUM, "error");
    only(&alone(&[node().labelled(&ha("consider"), "false"), gateway()]), QUORUM, "error");
    only(&alone(&[node(), gateway().live()]), QUORUM, "error");
}

#[test]
fn an_etcds_own_metadata_does_not_reach_the_webhook() {
    assert_silent(&alone(&[
        namespace(Some("node"), "a"),
        bare_quorum().labelled(&ha("skip"), "true"),
    ]));
    let asking = bare_quorum().annotated(&ha("host-spread"), "true");
    only(&alone(&[namespace(Some(""), "a"), asking]), QUORUM, "warning");
}

#[test]
fn the_webhook_replaces_constraints_and_leaves_anti_affinity() {
    let soft = || namespace(Some(""), "a,b,c");
    let own = spread(&[constraint(NODE, "kv"), constraint(ZONE, "kv")]);
    assert_says(
        &only(&alone(&[soft(), quorum(own)]), QUORUM, "warning")["related"],
        "webhook removes",
    );
    let term = json!({"topologyKey": NODE, "labelSelector": {"matchLabels": {"app": "kv"}}});
    assert_silent(&alone(&[soft(), quorum(anti_affinity(&[term]))]));

    let declared = gateway().annotated("probity/failure-tolerance", "node");
    only(&alone(&[soft(), declared.clone()]), QUORUM, "error");
    assert_silent(&alone(&[soft(), declared.annotated(&ha("host-spread"), "true")]));
}

#[test]
fn listed_zones_replace_node_affinity_but_not_the_node_selector() {
    let one_zone = || node_affinity(&[&[zone_in(&["a"])]]);
    let three = || namespace(Some("zone"), "a,b,c");
    assert_silent(&alone(&[three(), quorum(one_zone())]));
    only(
        &alone(&[three(), gateway().pod_spec(json!({"nodeSelector": {ZONE: "a"}}))]),
        ZONES,
        "error",
    );
    assert_silent(&alone(&[namespace(Some("zone"), "a,b"), gateway()]));
    assert_says(
        &only(&alone(&[namespace(Some("zone"), "a,b"), bare_quorum()]), ZONES, "error")["message"],
        "a and b",
    );

    let system = namespace(None, "a,b,c");
    only(&alone(&[system.clone(), quorum(one_zone())]), QUORUM, "warning");
    assert_silent(&alone(&[system.annotated(&ha("zone-pinning"), "true"), quorum(one_zone())]));
}

#[test]
fn replicas_are_counted_after_the_webhook() {
    let fires = |tolerance: &str, workload: Value, more: &[Value]| {
        let declared = workload.annotated("probity/failure-tolerance", "zone");
        let input = [&[namespace(Some(tolerance), "a"), declared], more].concat();
        !alone(&input).findings_of(ZONES).is_empty()
    };
    let typed = |role: &str, count| gateway().replicas(count).labelled(&ha("type"), role);
    assert!(!fires("zone", gateway().replicas(1), &[]));
    assert!(fires("zone", typed("controller", 1), &[]));
    assert!(fires("", typed("server", 1), &[]));
    assert!(!fires("", typed("controller", 3), &[]));
    assert!(!fires("zone", typed("server", 0), &[]));
    assert!(!fires("zone", typed("server", 3).annotated(&ha("replicas"), "1"), &[]));
    let target = json!({"scaleTargetRef": {"kind": "Deployment", "name": "gateway"}});
    let scaler = object("autoscaling/v2", "HorizontalPodAutoscaler", "h").spec(target);
    assert!(fires("", typed("controller", 3), &[scaler]));
}

#[test]
fn a_missing_namespace_is_skipped_where_gardener_is_likely() {
    let declared = gateway().annotated("probity/failure-tolerance", "node");
    for likely in [bare_quorum().within(CONTROL_PLANE), declared.labelled(&ha("type"), "server")] {
        let run = alone(&[likely]);
        assert_silent(&run);
        assert_says(&run.json()["skipped"], "--context");
    }
    only(
        &alone(&[bare_quorum().labelled("gardener.cloud/role", "controlplane")]),
        QUORUM,
        "warning",
    );
}

#[test]
fn a_shoot_declares_for_its_control_planes_namespace() {
    let by_node = gateway().pod_spec(spread(&[constraint(NODE, "gateway")]));
    let opted_out = by_node.clone().labelled(&ha("skip"), "true");
    let run = alone(&[shoot("zone"), opted_out.clone().within(CONTROL_PLANE)]);
    assert_says(&only(&run, ZONES, "error")["related"], "Shoot blue");
    assert_silent(&alone(&[shoot("node"), opted_out.clone().within(CONTROL_PLANE)]));
    assert_silent(&alone(&[shoot("zone"), opted_out.clone()]));
    only(
        &alone(&[shoot("zone").with(json!({"status": {"technicalID": "shop"}})), opted_out]),
        ZONES,
        "error",
    );

    assert_silent(&alone(&[shoot("zone"), by_node.clone().within(CONTROL_PLANE)]));
    only(&alone(&[shoot("zone"), by_node.within(CONTROL_PLANE).live()]), ZONES, "error");
}

#[test]
fn the_strictest_declaration_counts() {
    let modest = gateway().annotated("probity/failure-tolerance", "node");
    only(&alone(&[namespace(Some("zone"), "a"), modest]), ZONES, "error");
}

#[test]
fn the_namespace_may_come_from_the_context() {
    assert_silent(&in_context(&[namespace(Some("zone"), "a,b,c").live()], &[bare_quorum()]));
    only(&in_context(&[namespace(Some("zone"), "a,b").live()], &[bare_quorum()]), ZONES, "error");
}
