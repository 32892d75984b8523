//! Random roles, bindings and requests, drawn from few enough words that they often nearly match.

use fastrand::Rng;
use serde_json::{Value, json};

use super::manifests::*;

const NAMESPACES: usize = 25;
const ACCOUNTS: [&str; 4] = ["default", "app", "web", "job"];
const CLUSTER_ROLES: usize = 60;
const VERBS: [&str; 8] =
    ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];
const TYPES: [(&str, &str); 8] = [
    ("", "pods"),
    ("", "secrets"),
    ("", "nodes"),
    ("", "namespaces"),
    ("apps", "deployments"),
    ("rbac.authorization.k8s.io", "roles"),
    ("authorization.k8s.io", "selfsubjectaccessreviews"),
    ("example.test", "widgets"),
];
const SUBRESOURCES: [&str; 3] = ["status", "scale", "log"];
const NAMES: [&str; 3] = ["a", "b", "*"];
const URLS: [&str; 7] =
    ["/metrics", "/metrics/slis", "/logs", "/logs/a", "/healthz", "/apis", "/x"];
const URL_PATTERNS: [&str; 6] = ["/metrics", "/metrics*", "/logs/*", "/logs/", "/l**", "*"];

/// One request, as a script writes it and as the authorizer sees it.
pub struct Question {
    pub namespace: String,
    pub account: &'static str,
    pub command: String,
    pub review: Value,
}

pub struct World(pub Rng);

impl World {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.0.usize(..items.len())]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.0.u32(..count) == 0
    }

    fn some<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.0.usize(1..=most)).map(|_| make(self)).collect()
    }

    fn or_star<'a>(&mut self, word: &'a str) -> &'a str {
        if self.one_in(8) { "*" } else { word }
    }

    fn namespace(&mut self) -> String {
        format!("ns-{}", self.0.usize(..NAMESPACES))
    }

    fn namespace_near(&mut self, home: &str) -> String {
        if self.one_in(5) { self.namespace() } else { home.into() }
    }

    fn rule(&mut self, may_have_urls: bool) -> Value {
        let verbs = self.some(5, |world| {
            let verb = world.pick(&VERBS);
            world.or_star(verb)
        });
        if may_have_urls && self.one_in(6) {
            let urls = self.some(2, |world| world.pick(&URL_PATTERNS));
            return json!({"nonResourceURLs": urls, "verbs": verbs});
        }
        let types = self.some(3, |world| world.pick(&TYPES));
        let groups: Vec<_> = types.iter().map(|(group, _)| self.or_star(group)).collect();
        let resources = types.iter().map(|&(_, plural)| {
            let (plural, subresource) = (self.or_star(plural), self.pick(&SUBRESOURCES));
            match self.0.u8(..10) {
                0 | 1 => format!("{plural}/{}", self.or_star(subresource)),
                2 => plural.trim_end_matches('s').into(),
                _ => plural.into(),
            }
        });
        let resources: Vec<_> = resources.collect();
        let names = if self.one_in(4) { self.some(2, |world| world.pick(&NAMES)) } else { vec![] };
        json!({"apiGroups": groups, "resources": resources, "resourceNames": names, "verbs": verbs})
    }

    /// Roles of each tier select only from the one below, since the outcome of a cycle is a race.
    fn cluster_role(&mut self, index: usize) -> Manifest {
        let (tier, team) = (index % 3, self.pick(&["a", "b", "c", "d", "e", "f"]));
        let mut labels = json!({"tier": tier.to_string(), "team": team});
        if tier == 0 && self.one_in(4) {
            let builtin = self.pick(&["view", "edit", "admin"]);
            labels[format!("rbac.authorization.k8s.io/aggregate-to-{builtin}")] = "true".into();
        }
        let rules = self.some(3, |world| world.rule(true));
        let role = cluster_role("", "", "")
            .named(&format!("role-{index}"))
            .with("/metadata/labels", labels);
        if tier == 0 || self.one_in(2) {
            return role.with("/rules", rules);
        }
        let selectors = self.some(2, |world| {
            let team = world.pick(&["a", "b", "c", "nobody"]);
            let expression = match world.pick(&["In", "In", "In", "NotIn", "Exists", "DoesNotExist"]) {
                operator @ ("In" | "NotIn") => json!({"key": "team", "operator": operator, "values": [team]}),
                operator => json!({"key": "rbac.authorization.k8s.io/aggregate-to-view", "operator": operator}),
            };
            json!({"matchLabels": {"tier": (tier - 1).to_string()}, "matchExpressions": [expression]})
        });
        let own_rules = if tier == 2 { rules } else { vec![] };
        role.with("/rules", own_rules)
            .with("/aggregationRule", json!({"clusterRoleSelectors": selectors}))
    }

    fn subject(&mut self, home: &str, is_namespaced: bool) -> Value {
        let (namespace, name) = (self.namespace_near(home), self.pick(&ACCOUNTS));
        let user = format!("system:serviceaccount:{namespace}:{name}");
        let (kind, name) = match self.0.u8(..20) {
            0 | 1 => ("User", user),
            2 => ("Group", user),
            3 => ("User", name.into()),
            4 | 5 => ("Group", format!("system:serviceaccounts:{namespace}")),
            6 => ("User", format!("system:serviceaccounts:{namespace}")),
            7 if is_namespaced => {
                let groups =
                    ["system:serviceaccounts", "system:authenticated", "system:unauthenticated"];
                ("Group", self.pick(&groups).into())
            }
            8..=10 if is_namespaced => return json!({"kind": "ServiceAccount", "name": name}),
            _ => return json!({"kind": "ServiceAccount", "name": name, "namespace": namespace}),
        };
        json!({"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": name})
    }

    fn binding(&mut self, index: usize, namespace: &str) -> Manifest {
        let is_namespaced = !self.one_in(4);
        let builtin =
            ["view", "edit", "admin", "system:node", "system:monitoring", "system:heapster"];
        // Some of the numbered roles do not exist.
        let (kind, role) = match self.0.u8(..8) {
            0 => ("ClusterRole", self.pick(&builtin).into()),
            1..=4 if is_namespaced => ("Role", format!("role-{}", self.0.usize(..5))),
            _ => ("ClusterRole", format!("role-{}", self.0.usize(..CLUSTER_ROLES + 5))),
        };
        let blank = if is_namespaced { binding().within(namespace) } else { cluster_binding() };
        blank
            .named(&format!("{namespace}-{index}"))
            .with("/roleRef/kind", kind)
            .with("/roleRef/name", role)
            .with("/subjects", self.some(3, |world| world.subject(namespace, is_namespaced)))
    }

    pub fn objects(&mut self) -> Vec<Manifest> {
        let mut objects: Vec<_> =
            (0..CLUSTER_ROLES).map(|index| self.cluster_role(index)).collect();
        for namespace in (0..NAMESPACES).map(|index| format!("ns-{index}")) {
            objects.push(object("v1", "Namespace").named(&namespace).unplaced());
            for index in 0..4 {
                let blank = role("", "", "").named(&format!("role-{index}")).within(&namespace);
                objects.push(blank.with("/rules", self.some(4, |world| world.rule(false))));
            }
            objects.extend((0..10).map(|index| self.binding(index, &namespace)));
        }
        objects
    }

    /// Questions that one account asks.
    pub fn questions(&mut self, count: usize) -> Vec<Question> {
        let (namespace, account) = (self.namespace(), self.pick(&ACCOUNTS));
        let questions = (0..count).map(|_| {
            let (method, path, mut review) = if self.one_in(10) {
                self.url_request()
            } else {
                self.resource_request(&namespace)
            };
            review["user"] = format!("system:serviceaccount:{namespace}:{account}").into();
            let own_group = format!("system:serviceaccounts:{namespace}");
            review["groups"] = json!(["system:authenticated", "system:serviceaccounts", own_group]);
            let command = format!("{CURL} -X {method} '{API}{path}'");
            Question { namespace: namespace.clone(), account, command, review }
        });
        questions.collect()
    }

    fn url_request(&mut self) -> (&'static str, String, Value) {
        let (method, path) = (self.pick(&["GET", "GET", "POST", "DELETE"]), self.pick(&URLS));
        let attributes = json!({"verb": method.to_lowercase(), "path": path});
        (method, path.into(), json!({"nonResourceAttributes": attributes}))
    }

    fn resource_request(&mut self, home: &str) -> (&'static str, String, Value) {
        let ((group, plural), verb) = (self.pick(&TYPES), self.pick(&VERBS));
        let is_cluster_wide = self.one_in(6) || matches!(plural, "nodes" | "namespaces");
        let mut namespace = if is_cluster_wide { String::new() } else { self.namespace_near(home) };
        let mut path =
            if group.is_empty() { "/api/v1".into() } else { format!("/apis/{group}/v1") };
        if !is_cluster_wide {
            path += &format!("/namespaces/{namespace}");
        }
        path += &format!("/{plural}");

        let (mut name, mut subresource) = (String::new(), "");
        let is_listing = matches!(verb, "list" | "watch");
        if is_listing {
            path += &format!("?watch={}", verb == "watch");
            if self.one_in(3) {
                name = self.pick(&NAMES[..2]).into();
                path += &format!("&fieldSelector=metadata.name%3D{name}");
            }
        } else if verb != "deletecollection" && (verb != "create" || self.one_in(3)) {
            name = self.pick(&NAMES[..2]).into();
            if plural == "namespaces" {
                namespace = self.namespace_near(home);
                name.clone_from(&namespace);
            }
            path += &format!("/{name}");
            if self.one_in(3) {
                subresource =
                    if plural == "namespaces" { "status" } else { self.pick(&SUBRESOURCES) };
                path += &format!("/{subresource}");
            }
        }
        let method = match verb {
            "create" => "POST",
            "update" => "PUT",
            "patch" => "PATCH",
            "delete" | "deletecollection" => "DELETE",
            _ => "GET",
        };
        let attributes = json!({
            "verb": verb, "group": group, "resource": plural,
            "subresource": subresource, "name": name, "namespace": namespace,
        });
        (method, path, json!({"resourceAttributes": attributes}))
    }
}
