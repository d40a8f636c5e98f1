/// A file of `files/`. While the release is being recorded, one that is missing becomes `made`.
fn stored(name: &str, made: &[u8]) -> Vec<u8> {
    let path = std::path::Path::new(file!()).with_file_name("files").join(name);
    if std::env::var_os("BLOOMWIRE_RECORD").is_some() && !path.exists() {
        std::fs::write(&path, made).unwrap();
    }
    std::fs::read(path).unwrap()
}
