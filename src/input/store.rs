//! Reads texts, and keeps them with what went wrong.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::discover::{PlainFile, is_stdin};
use super::disk::Disk;
use super::{InputError, Manifest, manifest, text};
use crate::source::{SourceFile, Sources, Span};

const RAW_TEMPLATE: &str = "this is a template, not a manifest, and no Chart.yaml stands above it; \
                            render it, and check the output";

#[derive(Debug, Default)]
pub struct Store {
    pub sources: Sources,
    pub errors: Vec<InputError>,
    /// What was passed over although it may hold objects, and why.
    pub skipped: Vec<(Span, String)>,
}

/// How much a text that does not parse matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// It must be a manifest.
    Named,
    /// It matters if it looks like a manifest.
    Walked,
    /// It lies in the past, where the user cannot mend it.
    Historic,
}

impl Store {
    pub fn read(
        &mut self,
        files: &[PlainFile],
        disk: &Disk,
        stdin_name: &str,
    ) -> Vec<Arc<Manifest>> {
        let read = |path: &Path| {
            if !is_stdin(path) {
                return disk.source(path).map_err(|error| (error, path.to_owned()));
            }
            let text = text::read_limited(io::stdin().lock(), 0).and_then(text::decode);
            text.map(|text| SourceFile::new(stdin_name, None, text))
                .map_err(|error| (error, stdin_name.into()))
        };
        let results: Vec<_> = files.par_iter().map(|file| read(&file.path)).collect();
        let mut texts = Vec::new();
        for (file, result) in files.iter().zip(results) {
            match result {
                Ok(source) if file.is_named => texts.push((source, Trust::Named)),
                Ok(source) if source.text.contains("kind") => texts.push((source, Trust::Walked)),
                Ok(source) if manifest::looks_like_manifest(&source.text) => {
                    texts.push((source, Trust::Walked));
                }
                Ok(_) => {}
                Err((error, _)) if !file.is_named && error.kind() == io::ErrorKind::InvalidData => {
                }
                Err((error, path)) => self.errors.push(InputError::unreadable(&path, &error)),
            }
        }
        self.parse(texts)
    }

    /// One manifest for each text, in order.
    pub fn parse(&mut self, texts: Vec<(SourceFile, Trust)>) -> Vec<Arc<Manifest>> {
        let added: Vec<_> =
            texts.into_iter().map(|(source, trust)| (self.sources.add(source), trust)).collect();
        let parsed: Vec<_> = (added.par_iter())
            .map(|&(file, _)| manifest::parse(file, &self.sources.file(file).text))
            .collect();
        let mut manifests = Vec::new();
        for ((file, trust), mut parsed) in added.into_iter().zip(parsed) {
            let source = self.sources.file(file).clone();
            let is_foreign = !parsed.errors.is_empty()
                && trust != Trust::Named
                && parsed.objects.is_empty()
                && !manifest::looks_like_manifest(&source.text);
            for error in parsed.errors.iter().filter(|_| !is_foreign) {
                let action = manifest::template_action(&source.text, error);
                match (trust, action) {
                    (Trust::Historic, _) => self.skipped.push((
                        error.span,
                        format!(
                            "the previous state of this document is unknown: {}",
                            error.message
                        ),
                    )),
                    (Trust::Walked, Some(at)) => {
                        self.skipped.push((Span::new(file, at..at + 2), RAW_TEMPLATE.into()));
                        // Judging half of a template would raise false alarms.
                        parsed.objects.clear();
                    }
                    (Trust::Named, Some(at)) => {
                        self.errors.push(InputError::at(&source, at, RAW_TEMPLATE));
                    }
                    (_, None) => {
                        let at = error.span.start as usize;
                        self.errors.push(InputError::at(&source, at, &error.message));
                    }
                }
                if action.is_some() {
                    break;
                }
            }
            let name = source.name.clone();
            manifests.push(Arc::new(Manifest { file, name, objects: parsed.objects }));
        }
        manifests
    }
}
