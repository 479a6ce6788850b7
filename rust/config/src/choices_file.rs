//! The format of a file of option choices: Java properties, as in Iris.

use gdiris_pack::Choices;
use java_properties::{LineContent, PropertiesError, PropertiesIter, PropertiesWriter};

/// Starts the comment that names the pack.
const OWNER_PREFIX: &str = "Pack: ";

#[derive(Debug, Default, PartialEq)]
pub struct ChoicesFile {
    /// The location of the pack that the choices belong to. Iris and gdiris 0.1.0 do not record it.
    pub owner: Option<String>,
    pub choices: Choices,
}

impl ChoicesFile {
    /// Skips the lines that have an invalid escape sequence or no value.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut file = Self::default();
        for line in PropertiesIter::new_with_encoding(bytes, encoding_rs::UTF_8).flatten() {
            match line.consume_content() {
                LineContent::Comment(text) => {
                    file.owner = file.owner.or(text.strip_prefix(OWNER_PREFIX).map(String::from));
                }
                LineContent::KVPair(name, value) if !value.trim().is_empty() => {
                    file.choices.0.insert(name, value.trim().into());
                }
                LineContent::KVPair(..) => {}
            }
        }
        file
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_properties(&mut bytes).expect("writing UTF-8 to memory cannot fail");
        bytes
    }

    fn write_properties(&self, bytes: &mut Vec<u8>) -> Result<(), PropertiesError> {
        let mut writer = PropertiesWriter::new_with_encoding(bytes, encoding_rs::UTF_8);
        if let Some(owner) = &self.owner {
            // The reader unescapes comments, but the writer does not escape them.
            writer.write_comment(&format!(
                "{OWNER_PREFIX}{}",
                owner.replace('\\', r"\\").replace('\n', r"\n")
            ))?;
        }
        for (name, value) in &self.choices.0 {
            writer.write(name, value)?;
        }
        writer.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::parse_choices;

    #[test]
    fn reads_every_form_of_java_properties() {
        let utf16: Vec<_> = "\u{feff}A=1\r\nB=false".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let files: [&[u8]; _] = [
            b"A=1\nB=false\n",
            b"#Fri Jan 08 12:00:00 CET 2027\r\n! C=3\r\nA = 1 \r\nnonsense\r\nB=false",
            b"A:1\rB\tfalse\r",
            b"  A : 1\nB=fa\\\n    lse\n",
            b"\\u0041=\\u0031\nC=\\u12\nB=\\u0066alse\n",
            b"\xef\xbb\xbfA=0\n# caf\xe9\nA=1\nB=false",
            &utf16,
        ];
        for bytes in files {
            let expected = ChoicesFile { owner: None, choices: parse_choices("A=1,B=false") };
            assert_eq!(ChoicesFile::from_bytes(bytes), expected, "{}", bytes.escape_ascii());
        }
    }

    #[test]
    fn round_trips_special_characters() {
        let choices = Choices([("A".into(), "x=\\y: #é\nB=2".into())].into());
        let file = ChoicesFile { owner: Some(r"C:\users\né=w".into()), choices };
        assert_eq!(ChoicesFile::from_bytes(&file.to_bytes()), file);
    }
}
