//! A replay's times and rates against the budget, as SVG.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::report::{Report, Trial};
use crate::number::{show_rate, show_seconds};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

const FONT: &str = "sans-serif";

/// Hues that stay apart for colour-blind readers.
const COLOURS: [RGBColor; 9] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(51, 34, 136),
    RGBColor(136, 34, 85),
    RGBColor(136, 136, 136),
];

pub fn svg(report: &Report) -> Result<String> {
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (1100, 520)).into_drawing_area();
        page.fill(&WHITE)?;
        let (charts, footer) = page.split_vertically(440);
        let (left, right) = charts.split_horizontally(550);
        times(&left, report)?;
        rates(&right, report)?;
        legend(&footer, report)?;
        page.present()?;
    }
    Ok(svg)
}

fn series(report: &Report) -> impl Iterator<Item = (&[Trial], RGBColor)> {
    let series = report.trials.chunk_by(|a, b| a.series() == b.series());
    series.zip(COLOURS.into_iter().cycle())
}

fn largest(report: &Report, figure: impl Fn(&Trial) -> f64) -> f64 {
    report.trials.iter().map(figure).fold(0.0, f64::max)
}

fn frame<'a, 'b, 'c>(area: &'a Area<'c>, title: &str) -> ChartBuilder<'a, 'b, SVGBackend<'c>> {
    let mut frame = ChartBuilder::on(area);
    frame
        .caption(title, (FONT, 20))
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(64);
    frame
}

fn times(area: &Area, report: &Report) -> Result<()> {
    let right = 1.06 * largest(report, |trial| trial.bits_per_key);
    let top = 1.1 * largest(report, |trial| trial.seconds).max(report.seconds);
    let mut chart = frame(area, &format!("Total time ({})", report.timing()))
        .build_cartesian_2d(0.0..right, 0.0..top)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style((FONT, 15))
        .x_desc("bits per key")
        .x_label_formatter(&|bits| format!("{}", *bits as f32))
        .y_label_formatter(&|&time| {
            if time > 0.0 {
                show_seconds(time)
            } else {
                "0".into()
            }
        })
        .draw()?;
    let none = [(0.0, report.seconds), (right, report.seconds)];
    chart.draw_series(LineSeries::new(none, BLACK.stroke_width(2)))?;
    for (trials, colour) in series(report) {
        let points = trials
            .iter()
            .map(|trial| (trial.bits_per_key, trial.seconds));
        chart
            .draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(4))?;
    }
    let ring = |trial: &Trial| Circle::new((trial.bits_per_key, trial.seconds), 10, BLACK);
    chart.draw_series(report.recommended().map(ring))?;
    Ok(())
}

fn rates(area: &Area, report: &Report) -> Result<()> {
    let right = 1.06 * largest(report, |trial| trial.bits_per_key);
    // A logarithmic axis has no place for a rate of 0.
    let point = |trial: &Trial, rate: f64| (rate > 0.0).then_some((trial.bits_per_key, rate));
    let predicted = |trial: &Trial| point(trial, trial.predicted_rate);
    let measured = |trial: &Trial| point(trial, trial.measured_rate()?);
    let points = report
        .trials
        .iter()
        .flat_map(|trial| [predicted(trial), measured(trial)]);
    let least = points.flatten().map(|(_, rate)| rate).fold(0.1, f64::min);
    let mut chart = frame(
        area,
        "False positives: predicted (lines) and measured (dots)",
    )
    .build_cartesian_2d(0.0..right, (least / 2.0..1.0).log_scale())?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style((FONT, 15))
        .x_desc("bits per key")
        .x_label_formatter(&|bits| format!("{}", *bits as f32))
        .y_label_formatter(&|&rate| show_rate(rate))
        .draw()?;
    for (trials, colour) in series(report) {
        let line = trials.iter().filter_map(predicted);
        chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
        let dots = trials.iter().filter_map(measured);
        chart.draw_series(dots.map(|at| Circle::new(at, 4, colour.filled())))?;
    }
    Ok(())
}

fn legend(area: &Area, report: &Report) -> Result<()> {
    let filters = series(report).map(|(trials, colour)| (trials[0].series(), colour));
    let entries = std::iter::once(("no filter".to_owned(), BLACK)).chain(filters);
    for (at, (label, colour)) in (0..).zip(entries) {
        let (x, y) = (24 + at % 6 * 175, 2 + at / 6 * 18);
        area.draw(&Rectangle::new(
            [(x, y + 4), (x + 18, y + 8)],
            colour.filled(),
        ))?;
        area.draw(&Text::new(label, (x + 24, y), (FONT, 16)))?;
    }
    area.draw(&Text::new(report.verdict(), (24, 56), (FONT, 16)))?;
    Ok(())
}
