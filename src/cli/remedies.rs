//! Puts the library's errors and warnings in the words of the command: remedies become flags.

use hideseek::rows::alternatives;
use hideseek::{Diagnostic, Error, Remedy, Setting};

/// The message for an error.
pub fn describe_error(error: &Error) -> String {
    let message = || describe(&error.diagnostic());
    match (error, error.remedy()) {
        (Error::Io { action, file, source, .. }, Some(remedy)) => {
            format!("cannot {action} {file} ({}): {source}", advice(&remedy))
        }
        (Error::Memory { .. }, Some(Remedy::UseEngine(_))) => message() + ", which needs no table",
        _ => message(),
    }
}

/// The message for a warning, or the reason for rejecting a row.
pub fn describe(diagnostic: &Diagnostic) -> String {
    let problem = diagnostic.problem_with(flag);
    match &diagnostic.remedy {
        None | Some(Remedy::Correct(_)) => problem,
        Some(remedy) => format!("{problem}; {}", advice(remedy)),
    }
}

fn flag(setting: Setting) -> &'static str {
    match setting {
        Setting::Columns => "--columns",
        Setting::Keep => "--keep",
        Setting::Fields => "--fields",
        Setting::Count => "--count",
        Setting::Distinct => "--distinct",
        Setting::Memory => "--memory",
        Setting::Sheet => "--sheet",
        Setting::Delimiter => "--delimiter",
        Setting::Header => "--header",
        Setting::Decimal => "--decimal",
        Setting::Encoding => "--encoding",
        Setting::Escape => "--escape",
        Setting::MaxRejects => "--max-rejects",
        _ => setting.noun(),
    }
}

fn advice(remedy: &Remedy) -> String {
    let advice = match remedy {
        Remedy::RaiseMax => "raise --max",
        Remedy::LowerMax => "lower --max",
        Remedy::LowerMin => "lower --min",
        Remedy::RestrictMove => "give the move a condition with `if`, or lower --max",
        Remedy::ScaleDownCosts => "scale down the costs in --moves",
        Remedy::RaiseMemory => "raise --memory",
        Remedy::RaiseMemoryOrLowerMax => "raise --memory or lower --max",
        Remedy::LowerThreads => "lower --threads",
        Remedy::NameFormat => "name its format with --from",
        Remedy::NameFormatUnlessText => "if this is not text, name its format with --from",
        Remedy::NameRawFormat => "for raw integers, pass --from bin32 or --from bin64",
        Remedy::NameRawWidth => "pass --from bin64, or --from bin32 if every K really is 0",
        Remedy::ReplaceFileOrNameFormat => "get a fresh copy, or name another format with --from",
        Remedy::RaiseMaxOrNameFormat => "raise --max, or check --from",
        Remedy::NameDecimalMark => "name the decimal mark with --decimal . or --decimal ,",
        Remedy::NameDelimiter => "set the separator with --delimiter",
        Remedy::NameEncoding => "name the encoding with --encoding, such as windows-1252",
        Remedy::NameEscape => "if it is written \\\", as by Spark, pass --escape '\\'",
        Remedy::ChooseSheet => "choose one with --sheet",
        Remedy::DeclareHeader => "if it is pandas' default header, pass --header yes",
        Remedy::DetectHeader => "if it is a query, remove the lines above it and drop --header yes",
        Remedy::ChooseColumns => "say which are N and K with --columns, such as --columns 2,3",
        Remedy::ChooseOneColumn => {
            "say which to read with --columns, or leave out --source and --target if it has both ends"
        }
        Remedy::ChooseFirstColumns => "if it is N or K, pass --columns 1,2",
        Remedy::QuoteOrChooseColumns => {
            "quote any cell that holds the separator, or say which cells of the rows are N and K with --columns, such as --columns 2,3"
        }
        Remedy::ReshapeOrChooseColumns => {
            "save np.column_stack([n, k]), or choose two of its columns with --columns"
        }
        Remedy::CountRowName => "if it is a row name, count it in --columns",
        Remedy::CountOuterBar => "if N and K come out wrong, add 1 to each number in --columns",
        Remedy::ChangeFields => "change --fields",
        Remedy::NameFields => "name each of its columns with --fields",
        Remedy::AddRowField => {
            "keep such rows with --append, or match answers to rows with --fields row,steps,ways"
        }
        Remedy::AppendToTable => "`solve --append` keeps such rows, with empty answers",
        Remedy::WidenOutput => "use --to bin64",
        Remedy::OpenAsTables => "it is for `precompute -o`, `--tables` and `inspect`",
        Remedy::PrecomputeTables => "write tables with --sources in place of --index",
        Remedy::FoldRoute => {
            "lower --max, or leave `route` out of --fields and see it with `hideseek query`"
        }
        Remedy::UseEngine(names) => return format!("use --engine {}", alternatives(names)),
        _ => return remedy.to_string(),
    };
    advice.into()
}
