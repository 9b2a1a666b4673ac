//! Adds the columns of partition folders to a file that is read row by row.
//!
//! Such a file shows its own columns only to a reader that has been told which to look for. So it is
//! first asked for everything, and opened again for less if a folder has to supply the rest. A column
//! of the file's own thus wins over a folder of the same name.

use std::ops::RangeInclusive;

use super::format::{Format, Signature};
use super::kept_layout::{KeptLayout, Origin};
use super::open_file::OpenFile;
use crate::error::{Diagnostic, Error, Remedy, Result};
use crate::game::with_pairs;
use crate::io::{FolderColumn, FolderKind};
use crate::rows::{
    ChunkBuilder, Column, FixedEnd, Keep, Marks, ROLE_NAMES, ReadOptions, Roles, Schema, find_name,
    quote, same_name,
};

pub struct PartitionedFile<'a> {
    pub name: String,
    pub format: Format,
    pub folders: &'a [FolderColumn],
    pub board: RangeInclusive<u64>,
    /// Opens the file by itself, from its start.
    pub open_alone: &'a mut dyn FnMut(&ReadOptions) -> Result<OpenFile>,
}

impl<'a> PartitionedFile<'a> {
    pub fn open(&mut self, options: &ReadOptions) -> Result<OpenFile> {
        let opened = self.open_with_ends(options);
        match &options.keep {
            Some(Keep::All | Keep::Table) => Ok(self.keep_all(opened?, options.appends())),
            Some(Keep::Columns(chosen))
                if opened.is_err() && chosen.iter().any(|column| self.folder(column).is_some()) =>
            {
                self.keep_chosen(chosen, options)
            }
            _ => opened,
        }
    }

    fn folder(&self, column: &Column) -> Option<&'a FolderColumn> {
        let Column::Name(name) = column else { return None };
        self.folders.iter().find(|folder| same_name(folder.name.as_bytes(), name.as_bytes()))
    }

    /// The folders that are named or chosen as N, and as K.
    fn folders_by_role(&self, options: &ReadOptions) -> [Vec<&'a FolderColumn>; 2] {
        [0, 1].map(|role| match &options.text.columns {
            // Raw integers are pairs, as nothing in them could show that they are not.
            _ if self.format.signature == Signature::None => vec![],
            _ if options.fixed.is_some_and(|fixed| fixed.role_read() != role) => vec![],
            Some(chosen) => Vec::from_iter(self.folder(&chosen[role])),
            None => {
                let has_numbers = self.folders.iter().filter(|it| it.kind != FolderKind::Texts);
                has_numbers.filter(|folder| has_known_name(role, folder.name.as_bytes())).collect()
            }
        })
    }

    /// Takes N and K from the file, or one of them from a folder.
    fn open_with_ends(&mut self, options: &ReadOptions) -> Result<OpenFile> {
        let by_role = self.folders_by_role(options);
        let alone = (self.open_alone)(options);
        let own_names = alone.as_ref().ok().and_then(|file| file.schema.end_names.as_ref());
        let mut needed = vec![];
        for (role, folders) in by_role.into_iter().enumerate() {
            let is_own = |name: &[u8]| own_names.is_some_and(|own| same_name(&own[role], name));
            let others = folders.into_iter().filter(|folder| !is_own(folder.name.as_bytes()));
            needed.extend(others.map(|folder| (role, folder)));
        }
        match needed[..] {
            [] => alone,
            [(role, folder)] if options.fixed.is_none() => {
                drop(alone);
                self.open_beside(folder, role, options)
            }
            _ => Err(self.choose_columns(format!(
                "only folders or flags would give N and K, but in {} one must be in the file",
                self.format
            ))),
        }
    }

    /// Reads only one end from the file, as `folder` has the other `role`.
    fn open_beside(
        &mut self,
        folder: &FolderColumn,
        role: usize,
        options: &ReadOptions,
    ) -> Result<OpenFile> {
        let position = self.position_in(folder);
        let on_board = *position.as_ref().unwrap_or(self.board.start());
        let fixed = [FixedEnd::Source, FixedEnd::Target][role](on_board);
        let mut for_file = ReadOptions { fixed: Some(fixed), ..options.clone() };
        for_file.notes_row_texts |= position.is_err() && options.skips_bad_rows;
        if let Some(chosen) = &mut for_file.text.columns {
            chosen[role] = chosen[1 - role].clone();
        }
        let opened = (self.open_alone)(&for_file);
        let has_one_column = match &opened {
            Ok(_) if options.text.columns.is_some() => true,
            Ok(file) => {
                file.schema.end_names.as_ref().is_none_or(|[own, _]| has_known_name(1 - role, own))
            }
            Err(error) => error.remedy() != Some(Remedy::ChooseOneColumn),
        };
        if !has_one_column {
            return Err(self.choose_columns(format!(
                "the folders {} have a name for {}, and the file does not have just one for {}",
                quote(folder.name.as_bytes()),
                ROLE_NAMES[role],
                ROLE_NAMES[1 - role]
            )));
        }

        let mut file = opened?;
        let end_names = file.schema.end_names.get_or_insert_with(|| [b"n".into(), b"k".into()]);
        end_names[role] = folder.name.clone().into();
        let skips_bad_rows = options.skips_bad_rows;
        if folder.value.is_none() && options.appends() {
            file.change_chunks(|chunk, notes| notes.missing = (0..chunk.rows() as u32).collect());
        } else if let Err(reason) = position {
            file.change_chunks(move |chunk, notes| {
                with_pairs!(chunk, pairs => {
                    ChunkBuilder::new(pairs, notes).refuse_all(&reason, skips_bad_rows)
                })
            });
        }
        Ok(file)
    }

    fn position_in(&self, folder: &FolderColumn) -> Result<u64, Diagnostic> {
        let blame = |problem: &str| {
            Diagnostic::new(format!("the folder {}: {problem}", quote(folder.name.as_bytes())))
        };
        let Some(value) = folder.value.as_ref().map(String::as_bytes) else {
            return Err(blame("the value is null").with_remedy(Remedy::AppendToTable));
        };
        let Ok(position) = Marks::default().parse(value) else {
            return Err(blame(&format!("{} is no position; correct it", quote(value))));
        };
        if self.board.contains(&position) {
            return Ok(position);
        }
        let error = Error::OffBoard { position, min: *self.board.start(), max: *self.board.end() };
        Err(blame(&error.problem()).with_remedy(error.remedy()))
    }

    fn choose_columns(&self, problem: String) -> Error {
        Error::data_with(&self.name, problem, Remedy::ChooseColumns)
    }

    /// Keeps the folders after the file's own columns: one for N or K only if it `appends`.
    fn keep_all(&self, mut file: OpenFile, appends: bool) -> OpenFile {
        let mut layout = KeptLayout::unchanged(&file.schema);
        for folder in self.folders {
            let (name, schema) = (folder.name.as_bytes(), &mut file.schema);
            let is_end = schema.end_names.iter().flatten().any(|end| same_name(end, name));
            if find_name(&schema.kept_names, name).is_none() && (appends || !is_end) {
                let end = schema.kept_names.len();
                insert(&mut layout, schema, end, folder);
            }
        }
        layout.apply_to(&mut file);
        file
    }

    fn keep_chosen(&mut self, chosen: &[Column], options: &ReadOptions) -> Result<OpenFile> {
        let own = chosen.iter().filter(|column| self.folder(column).is_none());
        let own: Vec<_> = own.cloned().collect();
        let keep = (!own.is_empty()).then_some(Keep::Columns(own));
        let mut file = self.open_with_ends(&ReadOptions { keep, ..options.clone() })?;
        let mut layout = KeptLayout::unchanged(&file.schema);
        for (place, column) in chosen.iter().enumerate() {
            if let Some(folder) = self.folder(column) {
                insert(&mut layout, &mut file.schema, place, folder);
            }
        }
        layout.apply_to(&mut file);
        Ok(file)
    }
}

fn has_known_name(role: usize, name: &[u8]) -> bool {
    !Roles::default().candidates(&vec![name.to_vec()])[role].is_empty()
}

/// Makes `folder` the kept column at this `place`.
fn insert(layout: &mut KeptLayout, schema: &mut Schema, place: usize, folder: &FolderColumn) {
    let place = place.min(schema.kept_names.len());
    schema.kept_names.insert(place, folder.name.clone().into());
    let positions = &mut schema.kept_types.positions;
    positions.iter_mut().filter(|column| **column >= place).for_each(|column| *column += 1);
    if folder.kind == FolderKind::Integers {
        positions.push(place);
    }
    layout.origins.insert(place, Origin::Constant(folder.value.clone().unwrap_or_default().into()));
}
