//! Parses the table that maps a voxel engine's block indices to Minecraft block names.

use std::collections::BTreeMap;

type BlockTable = BTreeMap<u16, String>;

/// An invalid table. The message starts with the file's path and, where available, the line.
#[derive(Debug, thiserror::Error)]
pub enum BlockTableError {
    #[error("{path}:{source}")]
    Ron { path: String, source: Box<ron::error::SpannedError> },
    #[error("{path}: {source}")]
    Csv { path: String, source: csv::Error },
    #[error(
        "{path}:{line}: expected an index from 0 to 65535 and a block name, separated by a comma, a semicolon or a tab"
    )]
    InvalidRow { path: String, line: u64 },
}

/// Parses `text` as a RON map if `path` ends in `.ron`, and as CSV otherwise.
///
/// Returns the names by block index. An index that the table omits has an empty name.
pub fn parse_block_names(path: &str, text: &str) -> Result<Vec<String>, BlockTableError> {
    let table: BlockTable = if path.to_lowercase().ends_with(".ron") {
        ron::from_str(text)
            .map_err(|error| BlockTableError::Ron { path: path.into(), source: Box::new(error) })?
    } else {
        parse_csv(path, text)?
    };
    let mut names = Vec::new();
    for (index, name) in table {
        names.resize(usize::from(index), String::new());
        names.push(name);
    }
    Ok(names)
}

fn parse_csv(path: &str, text: &str) -> Result<BlockTable, BlockTableError> {
    // With CRLF line endings, the `csv` crate reports the number of the previous line.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(detect_delimiter(&text))
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .comment(Some(b'#'))
        .from_reader(text.as_bytes());
    let mut table = BlockTable::new();
    let mut has_header = false;
    let mut title_line = None;
    for row in reader.records() {
        let row = row.map_err(|source| BlockTableError::Csv { path: path.into(), source })?;
        if let Some(name) = row.get(1)
            && let Ok(block_index) = row[0].parse()
        {
            table.insert(block_index, name.into());
            continue;
        }
        let line = row.position().map_or(0, csv::Position::line);
        if row.iter().all(str::is_empty) {
            continue;
        }
        if !table.is_empty() || row[0].starts_with(|first: char| first.is_ascii_digit() || first == '-') {
            return Err(BlockTableError::InvalidRow { path: path.into(), line });
        }
        // A header is valid on its own. A title, or several rows of text, must be followed by a table.
        if has_header || row.len() == 1 {
            title_line = title_line.or(Some(line));
        }
        has_header = true;
    }
    match title_line {
        Some(line) if table.is_empty() => Err(BlockTableError::InvalidRow { path: path.into(), line }),
        _ => Ok(table),
    }
}

/// Returns the separator that follows the index in the first row that has one. A name may contain the others.
fn detect_delimiter(text: &str) -> u8 {
    let find_delimiter = |line: &str| {
        let after_index =
            line.trim_start_matches([' ', '"']).strip_prefix(|first: char| first.is_ascii_digit())?;
        after_index.bytes().find(|byte| b",;\t".contains(byte))
    };
    text.lines().find_map(find_delimiter).unwrap_or(b',')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_each_separator_like_commas() {
        for separator in [";", "\t"] {
            let text =
                "# a, b\nindex|name, in full\n\"1\"|stone\n|\n2|oak_log[axis=x,y]\n".replace('|', separator);
            assert_eq!(parse_block_names("blocks.csv", &text).unwrap(), ["", "stone", "oak_log[axis=x,y]"]);
        }
    }

    #[test]
    fn parses_spreadsheet_export() {
        let texts = [
            "\u{feff}1;stone\r2;water\r",
            "sep=;\nBlocks;\n;\nindex;name\n1;stone\n2;water",
            "Blocks\n\nindex,name\n1,stone\n2,water\n",
        ];
        for text in texts {
            assert_eq!(parse_block_names("blocks.csv", text).unwrap(), ["", "stone", "water"], "{text:?}");
        }
    }

    #[test]
    fn parses_ron_with_omitted_indices() {
        let names = parse_block_names("blocks.RON", r#"{3: "water", 1: "stone"}"#).unwrap();
        assert_eq!(names, ["", "stone", "", "water"]);
    }

    #[test]
    fn skips_csv_header_comments_and_blank_rows() {
        let text = "index,name\n# comment\n1, stone ,extra\n,\n\n2,\"oak_log[axis=x,y]\"\n";
        assert_eq!(parse_block_names("blocks.csv", text).unwrap(), ["", "stone", "oak_log[axis=x,y]"]);
    }

    #[test]
    fn parses_empty_csv() {
        assert!(parse_block_names("blocks.csv", "").unwrap().is_empty());
    }

    #[test]
    fn reports_line_of_invalid_csv_row() {
        let cases = [
            ("1,stone\n65536,water\n", 2),
            ("65536,water\n", 1),
            ("1,stone\r\n2,dirt\r\n3\r\n", 3),
            ("1,stone\nindex,name\n", 2),
            ("stone,1\nwater,2\n", 2),
            ("stone\n", 1),
        ];
        for (text, line) in cases {
            let message = parse_block_names("blocks.csv", text).unwrap_err().to_string();
            assert!(message.starts_with(&format!("blocks.csv:{line}: expected an index")), "{message}");
        }
    }

    #[test]
    fn reports_line_of_invalid_ron() {
        let message = parse_block_names("blocks.ron", "{\n1: stone}").unwrap_err().to_string();
        assert!(message.starts_with("blocks.ron:2:"), "{message}");
    }
}
