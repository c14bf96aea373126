//! A picture as SVG.

use itertools::Itertools;

use super::canvas::*;

/// A PNG has the first.
const FONT_FAMILY: &str = "'DejaVu Sans Mono', Menlo, Consolas, monospace";

pub fn svg(canvas: &Canvas) -> String {
    let Canvas { size: Point(width, height), plates, wires, parts, is_paper, .. } = canvas;
    let [shown_width, shown_height] = [width, height].map(|it| match is_paper {
        true => format!("{}pt", it * POINTS_A_UNIT),
        false => it.to_string(),
    });
    let corner = 0.0 - canvas.margin();
    let [plates, parts] = [plates, parts].map(|shapes| shapes.iter().map(element).format("\n"));
    let [unpowered, powered] = wires.each_ref().map(|wires| wires.iter().map(line).format(""));
    let stops = HALO.map(|(offset, opacity)| {
        format!(r#"<stop offset="{offset}" stop-color="{POWERED}" stop-opacity="{opacity}"/>"#)
    });
    let strokes = WIRE_STROKES.map(|(is_on, colour, width, opacity)| {
        let id = if is_on { "powered" } else { "unpowered" };
        format!(
            r##"<use href="#{id}" stroke="{colour}" stroke-width="{width}" opacity="{opacity}"/>"##
        )
    });
    let (stops, strokes) = (stops.concat(), strokes.join("\n"));
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{shown_width}" height="{shown_height}" viewBox="{corner} {corner} {width} {height}" font-family="{FONT_FAMILY}" font-size="{FONT_SIZE}" stroke-width="{OUTLINE_WIDTH}" stroke-linecap="round">
<defs>
<radialGradient id="halo">{stops}</radialGradient>
<path id="powered" d="{powered}"/>
<path id="unpowered" d="{unpowered}"/>
</defs>
{plates}
{strokes}
{parts}
</svg>
"#
    )
}

fn element(shape: &Shape) -> String {
    match *shape {
        Shape::Rectangle {
            corner: Point(x, y),
            size: Point(width, height),
            radius,
            fill,
            stroke,
        } => format!(
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}" stroke="{stroke}"/>"#
        ),
        Shape::Line(ends, colour) => {
            format!(r#"<path d="{}" stroke="{colour}" stroke-width="{WIRE_WIDTH}"/>"#, line(&ends))
        }
        Shape::Circle { centre: Point(x, y), radius, fill, stroke } => {
            format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" stroke="{stroke}"/>"#)
        }
        Shape::Halo(Point(x, y)) => {
            format!(r#"<circle cx="{x}" cy="{y}" r="{HALO_RADIUS}" fill="url(#halo)"/>"#)
        }
        Shape::Polyline(ref corners, colour) => {
            format!(r#"<polyline points="{}" fill="none" stroke="{colour}"/>"#, points(corners))
        }
        Shape::Triangle(corners, colour) => {
            format!(r#"<polygon points="{}" fill="{colour}"/>"#, points(&corners))
        }
        Shape::Text { at: Point(x, y), anchor, ref text, colour, size } => {
            let text = escaped(text);
            let size =
                if size == FONT_SIZE { String::new() } else { format!(r#" font-size="{size}""#) };
            format!(
                r#"<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}"{size}>{text}</text>"#
            )
        }
        Shape::Group(class, ref shapes) => {
            format!(r#"<g class="{class}">{}</g>"#, shapes.iter().map(element).format(""))
        }
    }
}

fn points(corners: &[Point]) -> String {
    corners.iter().map(|Point(x, y)| format!("{x},{y}")).join(" ")
}

fn line([Point(x, y), Point(to_x, to_y)]: &[Point; 2]) -> String {
    format!("M{x} {y}L{to_x} {to_y}")
}

/// `text` as it may stand in an element. What XML forbids becomes U+FFFD.
fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '\t' => safe.push(' '),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => safe.push(char::REPLACEMENT_CHARACTER),
            _ => safe.push(character),
        }
    }
    safe
}
