//! A diff for the terminal. What matters most comes first, and after a long plan once more.

use anstyle::{AnsiColor, Style};
use eksmith_constructs::diff::{Concern, Diff, Effect, Note};

use super::impact::Row;
use super::lines::{self, Line};
use super::{consent_flags, impact, notes, printable, routine_notes, steps, tally};

pub(super) const BOLD: Style = Style::new().bold();

/// More lines than this push the summary off a small screen, away from the prompt.
const SCREEN: usize = 24;

/// The consequences and the changes, styled for `anstream`. The caller prints refusals in full.
pub fn text(diff: &Diff) -> String {
    if diff.changes.is_empty() {
        let kept = diff.kept.values().map(|note| format!("  * {}\n", printable(&note.text)));
        return "No changes.\n".to_owned() + &kept.collect::<String>();
    }
    let summary = summary(diff);
    let mut out = summary.clone();
    for changes in steps(diff) {
        out.push(String::new());
        out.push(paint(BOLD, &printable(&changes[0].step)));
        for change in changes {
            let (mark, word) = lines::action(change.action);
            let action = paint(colour(mark).bold(), &format!("{mark} {word}"));
            out.push(format!("  {action} {}", lines::title(&change.id, &change.kind)));
            if !matches!(change.action, Effect::Add | Effect::Remove) {
                let line =
                    |Line { mark, text }| paint(colour(mark), &format!("      {mark} {text}"));
                out.extend(lines::properties(change).into_iter().map(line));
            }
            out.extend(routine_notes(change).map(|note| format!("      # {note}")));
        }
    }
    if out.len() > SCREEN {
        out.push(String::new());
        out.extend(summary);
    }
    out.join("\n") + "\n"
}

/// Refusals and losses, then size and cost, then all else that a reviewer should know.
fn summary(diff: &Diff) -> Vec<String> {
    let note = |note: &Note| {
        let (mark, style) = match note.concern {
            Concern::Deletion | Concern::Irreversible => ('!', colour('!').bold()),
            Concern::Roll | Concern::Access => ('!', colour('~')),
            Concern::Info => ('*', Style::new()),
        };
        paint(style, &format!("  {mark} {}", printable(&note.text)))
    };
    let (losses, others): (Vec<_>, Vec<_>) =
        notes(diff).into_iter().partition(|note| note.concern < Concern::Roll);
    // The losses say what consent is needed for.
    let refusals = diff.refusals.iter().filter(|refusal| refusal.rule != "needs-consent");

    let mut out = vec![format!("{} {}.", paint(BOLD, "Plan:"), tally(&diff.changes))];
    out.extend(refusals.map(|refusal| {
        paint(colour('!').bold(), &format!("  ! is refused: {}", printable(&refusal.message)))
    }));
    out.extend(losses.into_iter().map(note));
    out.extend(impact::rows(diff).into_iter().map(|Row { label, before, after, change }| {
        printable(&match change.as_str() {
            "none" if before == after => format!("  {label}: {after}"),
            _ => format!("  {label}: {before} → {after} ({change})"),
        })
    }));
    out.extend(impact::uncounted(diff).map(|it| format!("  Not counted: {}", printable(&it))));
    out.extend(impact::lack_of_prices(diff).map(|why| format!("  {why}")));
    out.extend(others.into_iter().map(note));
    let flags = consent_flags(diff).collect::<Vec<_>>().join(" ");
    if !flags.is_empty() {
        out.push(format!("To deploy it, agree with {}", paint(BOLD, &flags)));
    }
    out
}

pub(super) fn colour(mark: char) -> Style {
    match mark {
        '+' => AnsiColor::Green.on_default(),
        '-' | '!' => AnsiColor::Red.on_default(),
        '~' => AnsiColor::Yellow.on_default(),
        _ => Style::new(),
    }
}

pub(super) fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", text.trim_end())
}
