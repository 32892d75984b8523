//! Files and standard input, to objects.

use std::io::Read;
use std::path::Path;

use crate::kube::{Object, objects_in};
use crate::source::{SourceFile, Sources};
use crate::yaml;

pub fn read(path: &Path, sources: &mut Sources) -> Result<Vec<Object>, String> {
    let mut text = String::new();
    let read = match path.to_str() {
        Some("-") => std::io::stdin().read_to_string(&mut text),
        _ => std::fs::File::open(path).and_then(|mut file| file.read_to_string(&mut text)),
    };
    read.map_err(|error| error.to_string())?;
    let file = sources.add(SourceFile::new(path.display().to_string(), Some(path.into()), text));
    let mut objects = Vec::new();
    for document in yaml::parse(file, &sources.file(file).text) {
        objects.extend(objects_in(&document.map_err(|error| error.message)?, None));
    }
    Ok(objects)
}
