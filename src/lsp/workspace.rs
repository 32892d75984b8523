//! The open documents, and what the last check said about each scope that they are in.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use gen_lsp_types::{CodeAction, CodeActionParams, Diagnostic, PublishDiagnosticsParams, Uri};
use serde_json::Value;

use super::diagnostics::{self, path_of};
use super::scope::Scope;
use super::uri;
use crate::check::{self, InputError, Options, Outcome, Reported};
use crate::input::disk;
use crate::report::Report;
use crate::source::SourceFile;

pub struct Workspace {
    roots: Vec<PathBuf>,
    /// By real path, as are all paths here.
    documents: BTreeMap<PathBuf, Document>,
    stale: BTreeSet<Scope>,
    checked: BTreeMap<Scope, Checked>,
    /// The files whose diagnostics the editor has yet to be told.
    untold: BTreeMap<PathBuf, Uri>,
}

struct Document {
    /// As the editor spells it.
    uri: Uri,
    version: i32,
    text: String,
    scope: Option<Scope>,
}

struct Checked {
    findings: Vec<Reported>,
    diagnostics: BTreeMap<PathBuf, Vec<Diagnostic>>,
}

impl Workspace {
    pub fn new(initialize: &Value) -> Self {
        let folders = initialize["workspaceFolders"].as_array().into_iter().flatten();
        let uris = folders.map(|folder| &folder["uri"]).chain([&initialize["rootUri"]]);
        Self {
            roots: uris.filter_map(|root| uri::to_path(root.as_str()?)).collect(),
            documents: BTreeMap::new(),
            stale: BTreeSet::new(),
            checked: BTreeMap::new(),
            untold: BTreeMap::new(),
        }
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: String) {
        let Some(path) = uri::to_path(&uri.0) else { return };
        let scope = Scope::of(&path, &self.roots);
        self.stale.extend(scope.clone());
        self.untold.insert(path.clone(), uri.clone());
        self.documents.insert(path, Document { uri, version, text, scope });
    }

    pub fn change(&mut self, uri: &Uri, version: i32, text: String) {
        let path = uri::to_path(&uri.0).unwrap_or_default();
        let Some(document) = self.documents.get_mut(&path) else { return };
        (document.version, document.text) = (version, text);
        self.stale.extend(document.scope.clone().filter(|scope| !scope.waits_for_save()));
    }

    pub fn close(&mut self, uri: &Uri) {
        let path = uri::to_path(&uri.0).unwrap_or_default();
        if let Some(document) = self.documents.remove(&path) {
            self.stale.extend(document.scope);
            self.untold.insert(path, document.uri);
        }
    }

    /// Any saved file may be a configuration, a values file or a base that another scope reads.
    pub fn disk_changed(&mut self) {
        self.stale.extend(self.checked.keys().cloned());
        for (path, document) in &mut self.documents {
            document.scope = Scope::of(path, &self.roots);
            self.stale.extend(document.scope.clone());
        }
    }

    /// Checks what is stale, and returns what to tell the editor.
    pub fn refresh(&mut self) -> Vec<PublishDiagnosticsParams> {
        while let Some(scope) = self.stale.pop_first() {
            let before = self.checked.remove(&scope);
            let now = self.open_in(&scope).next().map(|_| self.check(&scope));
            let marked = before.iter().chain(&now).flat_map(|checked| checked.diagnostics.keys());
            let files = marked.chain(self.open_in(&scope));
            let files: Vec<_> = files.map(|path| (path.clone(), self.uri_of(path))).collect();
            for (path, uri) in files {
                self.untold.entry(path).or_insert(uri);
            }
            self.checked.extend(now.map(|checked| (scope, checked)));
        }
        let untold = std::mem::take(&mut self.untold).into_iter();
        let params = untold.map(|(path, uri)| PublishDiagnosticsParams {
            uri,
            version: self.documents.get(&path).map(|document| document.version),
            diagnostics: self.diagnostics(&path),
        });
        params.collect()
    }

    pub fn actions(&self, params: &CodeActionParams) -> Vec<CodeAction> {
        let only = params.context.only.as_ref();
        if only.is_some_and(|kinds| !kinds.contains(&gen_lsp_types::CodeActionKind::QuickFix)) {
            return Vec::new();
        }
        let Some(path) = uri::to_path(&params.text_document.uri.0) else { return Vec::new() };
        let editable = |file: &SourceFile| {
            let document = self.documents.get(&path_of(file)?)?;
            let is_same = document.text.trim_start_matches('\u{feff}')
                == file.text.trim_start_matches('\u{feff}');
            is_same.then(|| document.uri.clone())
        };
        let mut actions = Vec::new();
        for finding in self.checked.values().flat_map(|checked| &checked.findings) {
            let (range, asked) = (diagnostics::range(&finding.location), params.range);
            let is_asked = range.start.line <= asked.end.line && asked.start.line <= range.end.line;
            if is_asked && path_of(&finding.location.file).as_ref() == Some(&path) {
                let diagnostic = diagnostics::finding(finding, |path| self.uri_of(path));
                actions.extend(diagnostics::quick_fixes(finding, &diagnostic, editable));
            }
        }
        actions
    }

    fn check(&self, scope: &Scope) -> Checked {
        let mut outcome = Report::new(self.run(scope)).outcome;
        let mut diagnostics = BTreeMap::<_, Vec<_>>::new();
        outcome.findings.retain(|finding| {
            let Some(path) = path_of(&finding.location.file) else { return false };
            diagnostics
                .entry(path)
                .or_default()
                .push(diagnostics::finding(finding, |path| self.uri_of(path)));
            true
        });
        for error in &outcome.errors {
            let path = disk::real(Path::new(&error.file));
            let document = self.documents.get(&path);
            let text = document
                .map(|open| open.text.clone())
                .or_else(|| std::fs::read_to_string(&path).ok());
            if !scope.waits_for_save() && text.is_some_and(|text| is_foreign(&path, &text)) {
                continue;
            }
            if document.is_some() {
                diagnostics.entry(path).or_default().push(diagnostics::error_in_place(error));
                continue;
            }
            for open in self.open_in(scope) {
                diagnostics
                    .entry(open.clone())
                    .or_default()
                    .push(diagnostics::error_elsewhere(error));
            }
        }
        Checked { findings: outcome.findings, diagnostics }
    }

    fn run(&self, scope: &Scope) -> Outcome {
        // The configuration is found from the current folder, as on the command line.
        let _ = scope.folder().ancestors().find(|folder| std::env::set_current_dir(folder).is_ok());
        let unsaved = self.documents.iter().filter(|(path, document)| {
            std::fs::read(path).ok().is_none_or(|saved| saved != document.text.as_bytes())
        });
        let mut paths = scope.paths();
        if !scope.waits_for_save() {
            // A walk would miss a file that is new, or that git ignores.
            paths.extend(self.open_in(scope).cloned());
        }
        let options = Options {
            paths: paths.iter().map(|path| disk::shorten(path)).collect(),
            unsaved: unsaved
                .map(|(path, document)| (path.clone(), document.text.clone()))
                .collect(),
            allow_empty: true,
            ..Options::default()
        };
        catch_unwind(|| check::run(&options)).unwrap_or_else(|_| Outcome {
            errors: vec![InputError::new("probity", "the check failed; this is a bug in probity")],
            ..Outcome::default()
        })
    }

    /// A base's file can be in several kustomizations, which then say the same about it.
    fn diagnostics(&self, path: &Path) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        for some in self.checked.values().filter_map(|checked| checked.diagnostics.get(path)) {
            let new: Vec<_> = some.iter().filter(|one| !all.contains(*one)).cloned().collect();
            all.extend(new);
        }
        all
    }

    fn open_in<'w>(&'w self, scope: &'w Scope) -> impl Iterator<Item = &'w PathBuf> {
        let documents = self.documents.iter();
        documents
            .filter(move |(_, document)| document.scope.as_ref() == Some(scope))
            .map(|(path, _)| path)
    }

    fn uri_of(&self, path: &Path) -> Uri {
        self.documents
            .get(path)
            .map_or_else(|| uri::from_path(path), |document| document.uri.clone())
    }
}

/// Every open YAML file is named to the check, but most are neither manifests nor our settings.
fn is_foreign(path: &Path, text: &str) -> bool {
    let is_settings = path.file_stem().is_some_and(|stem| stem == ".probity")
        || (text.contains("version:") && text.contains("rules:"));
    !is_settings && !text.contains("apiVersion")
}
