"""The reports on one fit, on one Bayes factor, and on any other result."""

from typing import Any

from zellner.display.document import Items, PagePiece
from zellner.display.numbers import estimate, from_log, number, strength
from zellner.priors.slopes import NAMED_SCALES
from zellner.results.reports.parts import Sections, brief, dropped_rows, in_words, picture, residual_checks


def fit_sections(result: Any) -> Sections:
    slopes = result._summary(0.95).loc[result._model.coefficients[result._model.intercept :]]
    clear = slopes[slopes.lower * slopes.upper > 0]
    findings = list(filter(None, [result._warning]))
    for name, row in clear.head(8).iterrows():
        mean, lower, upper = (estimate(row[end], row.sd) for end in ("mean", "lower", "upper"))
        findings.append(f"The coefficient of {brief(name)} is {mean} (95% credible interval {lower} to {upper}).")
    for names, where in ((clear.index[8:], "also excludes"), (slopes.index.difference(clear.index, False), "includes")):
        findings += [f"The 95% credible interval {where} zero for {in_words(names)}."] if len(names) else []
    findings.append(f"The SD of the noise, sigma, is about {number(result.draws['sigma'].mean(), 3)}.")
    doubts, residuals = residual_checks(result)
    return {
        "Findings": [Items([*findings, *doubts, *dropped_rows(result)])],
        "Estimates": [
            f"{result._how}.",
            *result._posterior_section(0.95),
            *map(str, result._evidence_if_any),
            *(result.ols.pieces() if result.ols else []),
            picture(result.plot("trace"), "The draws of each parameter."),
            picture(result.plot("prior"), "Each parameter's prior and posterior."),
        ],
        "Residual checks": residuals,
    }


def bayes_factor_sections(result: Any) -> Sections:
    findings, robustness = [result._verdict, *result._origin.notes], list[PagePiece]()
    if result._rerun is not None:
        named = result.robustness(NAMED_SCALES).log_bf
        least, most = (f"{from_log(value)} ({strength(value)})" for value in (named.min(), named.max()))
        findings.append(f"Under the medium, wide and ultrawide JZS priors, the Bayes factor is from {least} to {most}.")
        plot = picture(result.plot("robustness"), "The Bayes factor, as the prior on slopes widens.")
        robustness = [*result._robustness_section(), plot]
    return {
        "Findings": [Items(findings + dropped_rows(result))],
        "Evidence": [
            *result._headline(),
            *result._details(),
            picture(result.plot(), "The Bayes factor, on a log scale."),
        ],
        "Robustness to the prior": robustness,
    }


def other_sections(result: Any) -> Sections:
    about = result._about()
    shown = [piece for piece in result._pieces() if piece not in about]
    return {"Results": [*shown, picture(result.plot(), "The same results, as a plot.")]}
