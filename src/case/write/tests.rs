//! A case that is written reads back as it was.

use std::fs;

use super::write;
use crate::case::read;
use crate::files;
use crate::files::npy::Array;
use crate::model::{Action, Buffer, Case, Dispatch, Format, Image, Pixels, Shader};

const EVERY_KEY: &str = include_str!("every-key.case.toml");

#[test]
fn a_case_is_written_as_it_was_read_with_its_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| files::resolved(folder.path()).join(name));
    files::write(&old.join("a.case.toml"), EVERY_KEY.as_bytes()).unwrap();
    files::write(&old.join("inputs/photo.png"), b"picture").unwrap();

    let case = read(&old.join("a.case.toml"), None).unwrap();
    write(&case, "", &new.join("a.case.toml")).unwrap();

    let written = fs::read_to_string(new.join("a.case.toml")).unwrap();
    assert_eq!(
        written.replace(&format!("{}/", old.display()), ""),
        EVERY_KEY
    );
    assert_eq!(fs::read(new.join("inputs/photo.png")).unwrap(), b"picture");
}

#[test]
fn what_is_in_memory_becomes_files_and_replaces_none() {
    let folder = tempfile::tempdir().unwrap();
    let pixels = Pixels::from_fn(Format::Rg16f, [3, 2], |at| [f64::from(at[0] + at[1]); 4]);
    let case = |text: &str, word: u32| Case {
        images: vec![("a/b".into(), Image::pixels(pixels.clone()))],
        buffers: vec![("In".into(), Buffer::slice(&[word; 1000]))],
        steps: vec![Action::Dispatch(Dispatch::new(&Shader::source(text))).into()],
        ..Case::default()
    };
    let cases = [("one", 1), ("two", 2)];
    let path = |name| folder.path().join(format!("{name}.case.toml"));
    for (name, word) in cases {
        write(&case(name, word), "A comment\nof two lines.", &path(name)).unwrap();
    }
    for (name, word) in cases {
        let case = read(&path(name), None).unwrap();
        let shader = case.source_files().next().unwrap();
        assert_eq!(fs::read_to_string(shader).unwrap(), name);
        let data: Vec<_> = case.data_files().collect();
        let texels = Array::read(data[0]).unwrap().to_pixels(Format::Rg16f, 2);
        assert_eq!(texels.unwrap(), pixels);
        assert_eq!(fs::read(data[1]).unwrap(), word.to_le_bytes().repeat(1000));
    }
    // The two cases share the picture.
    assert_eq!(
        fs::read_dir(folder.path().join("inputs")).unwrap().count(),
        3
    );
}

#[test]
fn a_long_list_of_values_is_spread_over_lines() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old.case.toml", "new.case.toml"].map(|name| folder.path().join(name));
    let numbers: Vec<u32> = (0..200).collect();
    let text = format!("buffers.In.values.data = {numbers:?}\n[[step]]\nshader = 'a.comp'");
    files::write(&old, text.as_bytes()).unwrap();
    write(&read(&old, None).unwrap(), "", &new).unwrap();

    let written = fs::read_to_string(new).unwrap();
    assert!(written.lines().all(|line| line.len() <= 100), "{written}");
    let buffers = |text: &str| text.parse::<toml::Table>().unwrap().remove("buffers");
    assert_eq!(buffers(&written), buffers(&text));
}
