use super::wording::{at_entry, subject};
use crate::rules::{Context, Findings, rule};

rule!("bashism-in-sh", Note);

fn check(context: &Context, out: &mut Findings) {
    for script in context.scripts {
        let Some((span, what)) = script.bashism else { continue };
        let message = format!(
            "{} uses {what} under `sh`, which breaks in an image whose `sh` is dash",
            subject(script)
        );
        out.report(
            at_entry(&RULE, script, message)
                .label("runs under `sh`")
                .related(span, "bash syntax")
                .help("Run the script with `bash`, or write it in POSIX sh."),
        );
    }
}
