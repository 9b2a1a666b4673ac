//! `hideseek plot`

mod axis;
mod heat_map;
mod line;
mod page;
mod picture;
mod raster;
mod ticks;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hideseek::io::{Endpoint, IoContext, Output, refuse_overlap};
use hideseek::lab::Survey;
use hideseek::rows::Field;
use hideseek::{Error, Positions, Result, Solver};

use super::flags::{RunFlags, SolvingFlags, endpoint_parser, parse_sources};
use super::progress::Goal;
use page::{Captions, FRAME_HEIGHT, FRAME_WIDTH};
use picture::Picture;

/// The most targets in one column of pixels: of a line, and of a heat map.
const LINE_TARGETS_PER_PIXEL: u64 = 256;
const MAP_TARGETS_PER_PIXEL: u64 = 4;

/// A longer rule would run off the page.
const MAX_CAPTION_CHARACTERS: usize = 90;

#[derive(clap::Args)]
pub struct Args {
    /// Which N, as in 5 or 0-99,500; one source is drawn as a line
    #[arg(long, value_name = "LIST|all", default_value = "all")]
    sources: String,

    /// What to draw
    #[arg(long, value_parser = field_parser(), default_value = "steps")]
    field: Field,

    /// The picture, as .png or .svg
    #[arg(long, short, value_name = "FILE", value_parser = endpoint_parser())]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    output: Endpoint,

    #[command(flatten)]
    solving: SolvingFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let is_plain = self.output.compression().is_none();
        let render = match self.output.extension().as_deref() {
            Some("png") if is_plain => Picture::to_png,
            Some("svg") if is_plain => Picture::to_svg,
            _ => return Err(Error::Usage("the name of a picture must end in .png or .svg".into())),
        };
        let resources = self.run.resources();
        let solver = self.solving.solver(&resources)?;
        let board = solver.rule().board();
        let sources = parse_sources(&self.sources, board)?;
        refuse_overlap(&self.solving.files(), [&self.output])?;
        let mut output = Output::create(&self.output)?;

        let is_line = sources.count() == 1;
        let per_pixel = if is_line { LINE_TARGETS_PER_PIXEL } else { MAP_TARGETS_PER_PIXEL };
        let (max_sources, max_targets) = (FRAME_HEIGHT.into(), per_pixel * u64::from(FRAME_WIDTH));
        let mut survey = Survey::plan(&solver, &sources, self.field, max_sources, max_targets)?;
        self.run.with_bar(&resources, Goal::Count(survey.queries(), "queries"), None, || {
            survey.fill(&solver, &resources.progress)
        })?;

        let captions = captions(&solver, &sources, &survey);
        let picture = Picture { survey: &survey, sources: &sources, board, captions };
        output.write(&render(&picture).cannot("draw", output.name())?)?;
        output.commit()
    }
}

fn captions(solver: &Solver, sources: &Positions, survey: &Survey) -> Captions {
    let from = if let [only] = survey.sources[..] { only.to_string() } else { "N".into() };
    let title = match (survey.field, solver.modulus()) {
        (Field::Ways, None) => format!("Number of shortest routes from {from} to K"),
        (Field::Ways, Some(modulus)) => {
            format!("Number of shortest routes from {from} to K, modulo {modulus}")
        }
        _ => format!("Fewest steps from {from} to K"),
    };

    let mut rule = format!("moves {}", solver.rule().brief());
    if let Some((end, _)) = rule.char_indices().nth(MAX_CAPTION_CHARACTERS) {
        rule.replace_range(end.., "...");
    }

    let rows = survey.sources.chunk_by(u64::eq).count() as u64;
    let columns = survey.targets.len() as u64;
    let is_sampled = rows < sources.count() || columns < solver.rule().board().cells();
    let of_sources = if rows > 1 { format!("{rows} sources and ") } else { String::new() };
    let sampling = is_sampled.then(|| format!("sampled at {of_sources}{columns} targets"));
    Captions { title, rule, sampling }
}

fn field_parser() -> impl TypedValueParser<Value = Field> {
    PossibleValuesParser::new(["steps", "ways"]).try_map(|name| name.parse())
}
