fn main() -> std::process::ExitCode {
    helm_logbook::run()
}
