use super::wording::{at_call, request};
use crate::rules::{Context, Findings, rule};

rule!("credential-in-script", Warning, opt_in = true);

fn check(context: &Context, out: &mut Findings) {
    for script in context.scripts {
        for call in script.calls.iter().filter(|call| call.has_literal_credential) {
            let message = format!(
                "`{}` sends a credential that is written in the manifest, where anyone who may read the object sees it",
                request(call)
            );
            out.report(
                at_call(&RULE, script, call, message).label("sends a literal credential").help(
                    "Put it in a Secret, and pass it in through `secretKeyRef` or a mounted file.",
                ),
            );
        }
    }
}
