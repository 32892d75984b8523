fn main() -> std::process::ExitCode {
    probity::main()
}
