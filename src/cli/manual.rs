//! Completions and the man page, both made from the arguments.

use std::io;

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use clap_mangen::Man;

use super::args::Cli;
use crate::rules;

pub fn completions(shell: Shell) -> String {
    // The parser takes any id, since users have rules of their own. Completion offers ours.
    let offer_rules = |arg: clap::Arg| {
        arg.value_parser(PossibleValuesParser::new(rules::all().map(|rule| rule.id)))
    };
    let mut command = Cli::command()
        .mut_subcommand("explain", |explain| explain.mut_arg("rule", offer_rules))
        .mut_subcommand("check", |check| {
            check.mut_arg("enable", offer_rules).mut_arg("disable", offer_rules)
        });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "probity", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// One page, with a section for each command.
pub fn man_page() -> io::Result<String> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let man = Man::new(command.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    let mut page = String::from_utf8_lossy(&page).into_owned();
    for subcommand in command.get_subcommands() {
        let mut section = Vec::new();
        let man = Man::new(subcommand.clone());
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        page += &format!(".SH \"PROBITY {}\"\n", subcommand.get_name().to_uppercase());
        page += &String::from_utf8_lossy(&section).replace("\n.SH ", "\n.SS ");
    }
    let status = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    page += ".SH \"EXIT STATUS\"\n";
    for (code, meaning) in status.lines().filter_map(|line| line.trim().split_once("  ")) {
        page += &format!(".TP\n{code}\n{}\n", meaning.replace('-', "\\-"));
    }
    Ok(page)
}
