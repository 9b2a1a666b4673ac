//! `hideseek plot`

mod axis;
mod heat_map;
mod line;
mod scale;
mod scene;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hideseek::io::{Endpoint, IoContext, Output, refuse_overlap};
use hideseek::lab::{Quantity, Survey};
use hideseek::{Error, Positions, Result, Solver};

use super::flags::{RunFlags, endpoint_parser};
use super::progress::Goal;
use super::rule_flags::{SolvingFlags, parse_sources};
use scene::{Anchor, FRAME, INK, MUTED, Scene};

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
    #[arg(long, value_parser = quantity_parser(), default_value = "steps")]
    field: Quantity,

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
            Some("png") if is_plain => Scene::to_png,
            Some("svg") if is_plain => Scene::to_svg,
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
        let targets = per_pixel * FRAME.width as u64;
        let mut survey =
            Survey::plan(&solver, &sources, self.field, [FRAME.height as u64, targets])?;
        self.run.with_bar(&resources, Goal::Count(survey.queries(), "queries"), None, || {
            survey.fill(&solver, &resources.progress)
        })?;

        let mut scene = Scene::default();
        self.add_titles(&mut scene, &solver, &sources, &survey);
        if is_line {
            line::draw(&mut scene, &survey, self.name());
        } else {
            heat_map::draw(&mut scene, &survey, &sources, self.name());
        }
        let title = axis::range_title("target K", board.min(), board.max());
        axis::draw_bottom(&mut scene, &axis::range_ticks(board.min(), board.max()), &title);
        output.write(&render(&scene).cannot("draw", output.name())?)?;
        output.commit()
    }

    fn name(&self) -> &'static str {
        if self.field == Quantity::Steps { "steps" } else { "ways" }
    }

    fn add_titles(&self, scene: &mut Scene, solver: &Solver, sources: &Positions, survey: &Survey) {
        let from = if let [only] = survey.sources[..] { only.to_string() } else { "N".into() };
        let title = match (self.field, solver.modulus()) {
            (Quantity::Steps, _) => format!("Fewest steps from {from} to K"),
            (Quantity::Ways, None) => format!("Number of shortest routes from {from} to K"),
            (Quantity::Ways, Some(modulus)) => {
                format!("Number of shortest routes from {from} to K, modulo {modulus}")
            }
        };
        scene.text(title, (FRAME.left, 28), 28, INK, Anchor::Start);

        let mut caption = format!("moves {}", solver.rule().brief());
        if let Some((end, _)) = caption.char_indices().nth(MAX_CAPTION_CHARACTERS) {
            caption.replace_range(end.., "...");
        }
        scene.text(caption, (FRAME.left, 57), 18, MUTED, Anchor::Start);

        let rows = survey.sources.chunk_by(u64::eq).count() as u64;
        let columns = survey.targets.len() as u64;
        if rows < sources.count() || columns < solver.rule().board().cells() {
            let of_sources = if rows > 1 { format!("{rows} sources and ") } else { String::new() };
            let note = format!("sampled at {of_sources}{columns} targets");
            scene.text(note, (FRAME.right(), FRAME.bottom() + 46), 15, MUTED, Anchor::End);
        }
    }
}

fn quantity_parser() -> impl TypedValueParser<Value = Quantity> {
    PossibleValuesParser::new(["steps", "ways"])
        .map(|name| if name == "steps" { Quantity::Steps } else { Quantity::Ways })
}
