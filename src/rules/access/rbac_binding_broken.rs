//! A binding that grants nothing, or that went missing. No script is needed to see it.

use rustc_hash::FxHashSet;

use super::manifests::{Scope, subject};
use super::near_miss::repoint;
use super::{has_known_account, is_external};
use crate::kube::access::{Account, Authorizer, Binding, Subject};
use crate::kube::{Object, Release, Workload};
use crate::rules::{Context, Finding, Findings, Place, Severity, rule};

rule!("rbac-binding-broken", Error);

fn check(context: &Context, out: &mut Findings) {
    let has_rbac = ["RoleBinding", "ClusterRoleBinding", "Role", "ClusterRole"];
    if !has_rbac.iter().any(|kind| context.release.of_kind(kind).next().is_some()) {
        return;
    }
    let authorizer = Authorizer::new(context.release);
    for binding in authorizer.bindings() {
        let Some(object) = binding.object.filter(|object| object.reviewed) else { continue };
        out.reported.extend(missing_role(context, &authorizer, binding, object, &mut out.remarks));
        out.reported.extend(misplaced_subjects(context, binding, object));
    }
    if let Some(previous) = context.previous {
        lost_bindings(context, &authorizer, previous, out);
    }
}

fn missing_role(
    context: &Context,
    authorizer: &Authorizer,
    binding: &Binding,
    object: &Object,
    remarks: &mut Vec<Place>,
) -> Option<Finding> {
    let (kind, name, span) = (binding.role_kind, binding.role_name, binding.role_span()?);
    if authorizer.role_of(binding).is_some() {
        return None;
    }
    let finding =
        |message| Finding::new(&RULE, object, span, message).label("no such role").key("role");
    if binding.role_namespace().is_none() {
        let message = format!("The API server will reject {binding}: it cannot name a {kind}.");
        return Some(
            finding(message)
                .help("Set `kind: ClusterRole` in its roleRef, or bind a Role with a RoleBinding."),
        );
    }
    let release = context.release;
    let may_move =
        |role: &Object| release.guesses_namespace_of(role) || release.guesses_namespace_of(object);
    let may_meet = kind == "Role" && release.named(kind, name).any(may_move);
    let meant = authorizer.role_meant_by(binding);
    let is_external = binding.subjects.iter().all(|(subject, _)| {
        matches!(subject, Subject::Account(account) if is_external(context, *account))
    });
    // Distributions add roles of their own, with a prefix: `system:openshift:scc:anyuid`.
    let is_the_platforms = name.contains(':') && meant.is_none();
    if may_meet || is_external || is_the_platforms {
        let message = format!("{kind} {name} is taken to be there when {binding} is applied");
        remarks.push(Place { span, message });
        return None;
    }
    let message =
        format!("{binding} grants nothing: {kind} {name} is neither in the input nor built in.");
    let help = match meant {
        Some(meant) => repoint(binding, meant),
        None => format!("Add {kind} {name}, or correct the name."),
    };
    let finding = finding(message)
        .severity(Severity::Warning)
        .help(format!("{help} If it is made elsewhere, pass it with --context."));
    Some(match meant.and_then(|role| role.object) {
        Some(role) => finding.related(role.span(), "probably the role that was meant"),
        None => finding,
    })
}

fn misplaced_subjects(context: &Context, binding: &Binding, object: &Object) -> Vec<Finding> {
    let release = context.release;
    let accounts = || {
        binding.subjects.iter().filter_map(|&(subject, node)| match subject {
            Subject::Account(account) => Some((account, node)),
            _ => None,
        })
    };
    let bound: FxHashSet<_> = accounts()
        .filter(|(account, _)| account.object(release).is_some())
        .map(|(account, _)| account.name)
        .collect();
    let misplaced =
        accounts().filter(|(named, _)| named.name != "default" && !bound.contains(named.name));
    let findings = misplaced.filter_map(|(named, node)| {
        let is_implied = node["kind"].str() == "ServiceAccount" && node["namespace"].str().is_empty();
        let real = release.named("ServiceAccount", named.name).find(|account| account.reviewed)?;
        let may_meet = release.guesses_namespace_of(real) || is_implied && release.guesses_namespace_of(object);
        let account = Account { namespace: &real.namespace, name: named.name };
        let (severity, message) = match named.namespace {
            // An overlay may still fill the namespace in, but nothing comes after Helm.
            "" if object.template.is_none() => return None,
            "" => (Severity::Error, format!("The API server will reject {binding}: its subject {account} has no namespace.")),
            _ if may_meet || is_external(context, named) => return None,
            namespace => (Severity::Warning, format!(
                "{binding} grants nothing to {account}: it names the account in namespace {namespace}, but the account is in {}.",
                account.namespace
            )),
        };
        let span = if is_implied { node["name"].span } else { node.entry("namespace").map_or(node["name"].span, |entry| entry.value.span) };
        let finding = Finding::new(&RULE, object, span, message)
            .severity(severity)
            .label("no such account")
            .help(format!("Make this the subject:\n{}", subject(account).trim_end()))
            .key(format!("subject {}", named.name));
        Some(finding.related(real.span(), format!("in namespace {}", account.namespace)))
    });
    findings.collect()
}

/// Reports each role that an account in use had, has no more, and that is still there.
fn lost_bindings(context: &Context, now: &Authorizer, previous: &Release, out: &mut Findings) {
    let before = Authorizer::new(previous);
    let workloads: Vec<_> = context.release.workloads().filter(has_known_account).collect();
    let in_use: FxHashSet<_> = workloads.iter().map(Account::of).collect();
    let mut seen = FxHashSet::default();
    for workload in &workloads {
        let (account, object) = (Account::of(workload), workload.object);
        let earlier = previous.get(&object.kind, &object.namespace, &object.name).or_else(|| {
            previous.named(&object.kind, &object.name).find(|earlier| {
                context.release.guesses_namespace_of(object)
                    || previous.guesses_namespace_of(earlier)
            })
        });
        let was = earlier.and_then(|earlier| Workload::all_in(earlier).first().map(Account::of));
        // A pod that leaves a shared account for one of its own sheds permissions on purpose.
        let was = was.filter(|was| {
            was.name == account.name || !in_use.contains(&Account { name: was.name, ..account })
        });
        let was = was.unwrap_or(account);
        if is_external(context, account) || !seen.insert((account, was)) {
            continue;
        }
        for lost in before.bindings_of(was) {
            let Some(binding) = lost.object else { continue };
            let namespace =
                if lost.namespace == was.namespace { account.namespace } else { lost.namespace };
            let scope = Scope { namespace, account };
            let role = context.release.get(lost.role_kind, namespace, lost.role_name);
            let Some(role) = role.filter(|role| role.reviewed) else { continue };
            if now.has_all_of(role, object, account, namespace) {
                continue;
            }
            let message = format!(
                "{object} loses the permissions of {role}: {binding} gave them to its account before this change, and nothing binds that role to {account} now."
            );
            let span = workload.account_field().map_or(object.span(), |field| field.span);
            let help = format!(
                "Restore the binding, or remove {role} too if it is no longer needed:\n{}",
                scope.binding(lost.role_kind, lost.role_name).trim_end()
            );
            let finding = Finding::new(&RULE, object, span, message)
                .severity(Severity::Warning)
                .label("no longer bound")
                .help(help)
                .key(format!("lost {role}"));
            out.report(
                finding
                    .related(role.span(), "still here")
                    .related(binding.span(), "bound it before"),
            );
        }
    }
}
