use super::wording::{at_entry, subject};
use crate::rules::{Context, Findings, rule};

rule!("probe-timeout", Note);

const DEFAULT_TIMEOUT: i64 = 1;

fn check(context: &Context, out: &mut Findings) {
    for script in context.scripts {
        let Some(entry) = script.entry.filter(|entry| entry.kind.is_probe()) else { continue };
        let given = entry.container.node[entry.kind.key()]["timeoutSeconds"]
            .as_int()
            .filter(|&seconds| seconds > 0);
        let timeout = given.unwrap_or(DEFAULT_TIMEOUT);
        let budgets = script.calls.iter().rev().filter_map(|call| Some((call.time_budget?, call)));
        let longest = budgets.max_by(|(a, _), (b, _)| a.total_cmp(b));
        let Some((budget, call)) = longest.filter(|(budget, _)| *budget > timeout as f64) else {
            continue;
        };
        let default = if given.is_none() { " (the default)" } else { "" };
        let message = format!(
            "{} is stopped after {timeout} s{default}, but lets curl take {budget} s, so the kubelet gives up first",
            subject(script)
        );
        out.report(
            at_entry(&RULE, script, message)
                .label(format!("times out after {timeout} s"))
                .related(call.span, format!("may take {budget} s"))
                .help(format!("Give curl `--max-time {timeout}` or less, or raise `timeoutSeconds` above {budget}.")),
        );
    }
}
