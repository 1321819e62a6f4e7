fn main() -> std::process::ExitCode {
    pinspike::run(pinspike::TABLE)
}
