//! `hideseek query`

use std::io::{self, Write};

use hideseek::io::IoContext;
use hideseek::units::{parse_count, parse_position};
use hideseek::{Answer, Error, Leg, Query, Result, Route, Routes};

use super::flags::{RunFlags, SolvingFlags};
use super::print::{terminal_width, to_stdout};
use super::remedies::describe_error;

/// Graphviz would take hours over more edges than this.
const MAX_DRAWN_EDGES: usize = 100_000;

#[derive(clap::Args)]
pub struct Args {
    /// Where the seeker starts
    #[arg(value_parser = parse_position, allow_negative_numbers = true)]
    n: u64,

    /// Where the hider is
    #[arg(value_parser = parse_position, allow_negative_numbers = true)]
    k: u64,

    /// How many routes to list, or `all`
    #[arg(long, value_name = "COUNT", value_parser = parse_routes, default_value = "10")]
    routes: u64,

    /// Print one JSON object, with runs of a move folded
    #[arg(long, group = "style")]
    json: bool,

    /// Print the graph of all shortest routes, for Graphviz
    #[arg(long, group = "style")]
    dot: bool,

    /// Print the steps, then every position of one route
    #[arg(long, group = "style")]
    judge: bool,

    #[command(flatten)]
    solving: SolvingFlags,

    #[command(flatten)]
    run: RunFlags,
}

fn parse_routes(text: &str) -> Result<u64, String> {
    if text == "all" { Ok(u64::MAX) } else { parse_count(text) }
}

impl Args {
    pub fn run(self) -> Result<()> {
        // Stored tables hold no routes, so only their rule is used.
        let settings =
            self.solving.open(&self.run.resources())?.settings.engine(self.solving.engine());
        let query = Query::new(self.n, self.k);
        let mut routes = settings.clone().build()?.routes(query).map_err(|error| match error {
            Error::OffBoard { .. } => Error::Usage(describe_error(&error)),
            other => other,
        })?;
        // The routes keep their exact count, which says how many are left unlisted.
        let (answer, title) = match self.solving.counting.modulo {
            None => (routes.answer(), format!("{} to {}: {}", query.n, query.k, routes.answer())),
            Some(modulus) => {
                let answer = settings.modulo(modulus).build()?.solve(query)?;
                let note = answer.steps().map(|_| format!(" modulo {modulus}")).unwrap_or_default();
                (answer, format!("{} to {}: {answer}{note}", query.n, query.k))
            }
        };
        self.run.warn_of_ways(self.json && answer.ways().is_none());
        if self.dot {
            let edges = routes.edges_up_to(MAX_DRAWN_EDGES).ok_or_else(too_large_to_draw);
            let edges = edges.cannot("draw", "the routes")?;
            return to_stdout(|out| write_dot(out, query, &title, &edges));
        }
        let count = usize::try_from(self.routes).unwrap_or(usize::MAX);
        to_stdout(|out| match self {
            Self { json: true, .. } => write_json(out, query, answer, routes.take(count)),
            Self { judge: true, .. } => write_judge(out, answer, routes.next()),
            _ => write_text(out, &title, routes, self.routes),
        })
    }
}

fn too_large_to_draw() -> io::Error {
    let problem = format!(
        "the graph has over {MAX_DRAWN_EDGES} edges, which is too large; list some routes with --routes"
    );
    io::Error::other(problem)
}

fn or_minus_one(value: Option<u64>) -> i128 {
    value.map_or(-1, i128::from)
}

fn write_text(out: &mut dyn Write, title: &str, routes: Routes, count: u64) -> io::Result<()> {
    writeln!(out, "{title}")?;
    let answer = routes.answer();
    let listed = count.min(answer.ways().unwrap_or(u64::MAX));
    let (digits, width) = (listed.to_string().len().min(6), terminal_width().unwrap_or(usize::MAX));
    for (number, route) in (1..=listed).zip(routes) {
        write!(out, "  {number:digits$}. ")?;
        write_wrapped(out, &route.to_string(), digits + 4, width)?;
    }
    match answer.ways() {
        _ if count == 0 => Ok(()),
        Some(ways) if ways == listed => Ok(()),
        Some(ways) => writeln!(out, "  and {} more (see --routes)", ways - listed),
        None => writeln!(out, "  and more (see --routes)"),
    }
}

/// Breaks a route after its arrows, so that each line starts with a position.
fn write_wrapped(out: &mut dyn Write, route: &str, indent: usize, width: usize) -> io::Result<()> {
    let mut column = indent;
    for hop in route.split_inclusive("→ ") {
        let length = hop.chars().count();
        if column > indent && column + length > width {
            write!(out, "\n{:indent$}", "")?;
            column = indent;
        }
        write!(out, "{hop}")?;
        column += length;
    }
    writeln!(out)
}

/// Written by hand, as the routes may be too many to hold. No move has a quote or a backslash in
/// its name, so here and in DOT, quoting it is all that it needs.
fn write_json(
    out: &mut dyn Write,
    query: Query,
    answer: Answer,
    routes: impl Iterator<Item = Route>,
) -> io::Result<()> {
    let (steps, ways) = (or_minus_one(answer.steps()), or_minus_one(answer.ways()));
    write!(out, r#"{{"n":{},"k":{},"steps":{steps},"ways":{ways},"routes":["#, query.n, query.k)?;
    for (index, route) in routes.enumerate() {
        let leg = |Leg { op, times, to, .. }: &Leg| {
            format!(r#"{{"move":"{op}","times":{times},"to":{to}}}"#)
        };
        let legs: Vec<String> = route.legs().iter().map(leg).collect();
        write!(out, "{}[{}]", if index > 0 { "," } else { "" }, legs.join(","))?;
    }
    writeln!(out, "]}}")
}

fn write_judge(out: &mut dyn Write, answer: Answer, route: Option<Route>) -> io::Result<()> {
    writeln!(out, "{}", or_minus_one(answer.steps()))?;
    let Some(route) = route else { return Ok(()) };
    for (index, position) in route.positions().enumerate() {
        write!(out, "{}{position}", if index > 0 { " " } else { "" })?;
    }
    writeln!(out)
}

fn write_dot(
    out: &mut dyn Write,
    Query { n, k }: Query,
    title: &str,
    edges: &[(u64, Leg)],
) -> io::Result<()> {
    writeln!(out, "digraph routes {{")?;
    writeln!(out, "  graph [rankdir=LR, labelloc=t, fontname=Helvetica, label=\"{title}\"]")?;
    writeln!(out, "  node [shape=box, style=rounded, height=0.3, width=0.3, fontname=Helvetica]")?;
    writeln!(out, "  edge [fontname=Helvetica, fontsize=11, arrowsize=0.7]")?;
    writeln!(out, "  {n} [style=\"rounded,filled\", fillcolor=lightblue]")?;
    writeln!(out, "  {k} [style=\"rounded,filled\", fillcolor=gold]")?;
    for (from, Leg { op, times, to, .. }) in edges {
        match times {
            1 => writeln!(out, "  {from} -> {to} [label=\"{op}\"]")?,
            _ => writeln!(out, "  {from} -> {to} [label=\"{op} ({times} times)\", style=dashed]")?,
        }
    }
    writeln!(out, "}}")
}
