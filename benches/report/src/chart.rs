//! A bar for each row, on a scale on which twice as fast and half as fast are equally long.

use bench_report::Row;
use svg::Document;
use svg::node::element::{Line, Rectangle, Text};

const LINE: f64 = 16.0;
const WIDTH: f64 = 900.0;
const LABELS_END: f64 = 370.0;
const PAR: f64 = 500.0;
const DOUBLING: f64 = 85.0;
const TICKS: [f64; 6] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0];

fn x_of(speed_up: f64) -> f64 {
    (PAR + DOUBLING * speed_up.clamp(0.36, 16.0).log2()).round()
}

fn text(content: impl Into<String>, x: f64, line: f64, anchor: &str) -> Text {
    Text::new(content).set("x", x).set("y", line * LINE).set("text-anchor", anchor)
}

/// Each section has a heading and its rows.
pub fn draw(sections: &[(String, Vec<&Row>)]) -> String {
    let lines: usize = sections.iter().map(|(_, rows)| rows.len() + 2).sum();
    let height = (lines + 2) as f64 * LINE;
    let mut chart = Document::new()
        .set("viewBox", (0, 0, WIDTH, height))
        .set("font-family", "sans-serif")
        .set("font-size", 12)
        .add(Rectangle::new().set("width", WIDTH).set("height", height).set("fill", "white"));
    for tick in TICKS {
        let (x, colour) = (x_of(tick), if tick == 1.0 { "black" } else { "#ddd" });
        let rule = Line::new().set("x1", x).set("x2", x).set("y1", 1.5 * LINE).set("y2", height);
        chart =
            chart.add(rule.set("stroke", colour)).add(text(format!("{tick}x"), x, 1.0, "middle"));
    }
    let mut line = 0.0;
    for (heading, rows) in sections {
        line += 2.0;
        chart = chart.add(text(heading, LABELS_END, line, "end").set("font-weight", "bold"));
        for row in rows {
            line += 1.0;
            let end = x_of(row.speed_up());
            let bar = Rectangle::new()
                .set("x", end.min(PAR))
                .set("y", line * LINE - 10.0)
                .set("width", (end - PAR).abs())
                .set("height", 12)
                .set("fill", if end < PAR { "#d95f02" } else { "#1b6ca8" });
            let figure = text(format!("{:.2}", row.speed_up()), end.max(PAR) + 4.0, line, "start");
            chart = chart.add(text(&row.name, LABELS_END, line, "end")).add(bar).add(figure);
        }
    }
    format!("{chart}\n")
}
