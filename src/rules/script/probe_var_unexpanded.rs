use super::wording::{at_entry, subject};
use crate::kube::Declared;
use crate::rules::{Context, Findings, rule};

rule!("probe-var-unexpanded", Error);

fn check(context: &Context, out: &mut Findings) {
    for script in context.scripts {
        for variable in &script.unexpanded {
            let name = &variable.name;
            let (outcome, source) = match variable.declared {
                Declared::EnvFrom => {
                    (format!("the text `$({name})` instead of its value"), "envFrom")
                }
                _ => (format!("an empty string for `$({name})`"), "valueFrom"),
            };
            let message = format!(
                "{} gets {outcome}: in a probe, the kubelet does not fill variables that come from `{source}`",
                subject(script)
            );
            let finding = at_entry(&RULE, script, message);
            let key = format!("{}/{name}", finding.key);
            out.report(
                finding
                    .key(key)
                    .label(format!("`$({name})` is not filled"))
                    .related(variable.declaration, format!("set through `{source}`"))
                    .help(format!("Let a shell expand it: `[sh, -c, '... \"${name}\"']`.")),
            );
        }
    }
}
