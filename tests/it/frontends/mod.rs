//! The command line, output formats and the language server.
