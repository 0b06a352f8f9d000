//! Lays a tree out from left to right, with children from top to bottom in their order. An only
//! child hangs below its parent instead, which keeps rows of decorators from making it wide.

use unicode_width::UnicodeWidthStr;

use super::{Outline, Sort};

const MARGIN: f32 = 16.0;
const ROW: f32 = 36.0;
/// From a box to its only child.
const STEP: f32 = 31.0;
const HEIGHT: f32 = 26.0;
const GAP: f32 = 28.0;
const PADDING: f32 = 10.0;
/// Of a monospace font at 13 pixels. The text is fitted to it, whichever font there is.
const CHARACTER: f32 = 7.8;

#[derive(Clone, Copy, Default)]
struct Place {
    left: f32,
    width: f32,
    middle: f32,
    /// The right edge of the widest box, of this one and those that it hangs from.
    reach: f32,
}

fn lay_out(outline: &Outline) -> Vec<Place> {
    // From the leaves up: how tall each subtree is, where its top is in its parent's, and where its
    // own box is in it.
    let count = outline.items.len();
    let (mut heights, mut tops, mut places) =
        (vec![0.0; count], vec![0.0; count], vec![Place::default(); count]);
    for (index, item) in outline.items.iter().enumerate().rev() {
        let mut height = 0.0;
        for &child in &item.children {
            (tops[child], height) = (height, height + heights[child]);
        }
        let middle_of = |child: usize| tops[child] + places[child].middle;
        let middle = match item.children[..] {
            [] => 0.0,
            [only] => middle_of(only) - STEP,
            [first, .., last] => f32::midpoint(middle_of(first), middle_of(last)).round(),
        };
        let shift = (-middle).max(0.0);
        item.children.iter().for_each(|&child| tops[child] += shift);
        (places[index].middle, heights[index]) = (middle + shift, ROW.max(height + shift));
    }

    for (index, item) in outline.items.iter().enumerate() {
        let (left, reach) = match item
            .parent
            .map(|parent| (places[parent], outline.items[parent].children.len()))
        {
            None => (MARGIN, 0.0),
            Some((parent, 1)) => (parent.left, parent.reach),
            Some((parent, _)) => (parent.reach + GAP, 0.0),
        };
        tops[index] += item.parent.map_or(MARGIN + HEIGHT / 2.0, |parent| tops[parent]);
        let width = (item.label.width() as f32 * CHARACTER).round() + 2.0 * PADDING;
        places[index] = Place {
            left,
            width,
            middle: tops[index] + places[index].middle,
            reach: reach.max(left + width),
        };
    }
    places
}

fn edge(parent: Place, Place { left, middle, .. }: Place) -> String {
    let from = parent.middle;
    if left == parent.left {
        return format!("M{} {from}V{middle}", left + GAP / 2.0);
    }
    let (start, bend, radius) =
        (parent.left + parent.width, left - GAP / 2.0, ((middle - from) / 2.0).clamp(-6.0, 6.0));
    format!(
        "M{start} {from}H{bend}V{}Q{bend} {middle} {} {middle}H{left}",
        middle - radius,
        bend + radius.abs()
    )
}

pub fn svg(outline: &Outline) -> String {
    let places = lay_out(outline);
    let most = |measure: fn(&Place) -> f32| places.iter().map(measure).fold(0.0, f32::max) + MARGIN;
    let (width, height) =
        (most(|place| place.left + place.width), most(|place| place.middle + HEIGHT / 2.0));

    let (mut edges, mut boxes) = (String::new(), String::new());
    for (item, &place) in outline.items.iter().zip(&places) {
        edges.extend(item.parent.map(|parent| edge(places[parent], place)));
        let Place { left, width, middle, .. } = place;
        let (fill, stroke) = item.sort.colors();
        let corner = if matches!(item.sort, Sort::Condition | Sort::Gate | Sort::Else) {
            HEIGHT / 2.0
        } else {
            5.0
        };
        let (top, x, y, length) =
            (middle - HEIGHT / 2.0, left + PADDING, middle + 4.5, width - 2.0 * PADDING);
        let label = item.label.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let label = label.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        boxes += &format!(
            "<rect x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{HEIGHT}\" rx=\"{corner}\" fill=\"{fill}\" stroke=\"{stroke}\"/>\n\
             <text x=\"{x}\" y=\"{y}\" textLength=\"{length}\">{label}</text>\n"
        );
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace\" font-size=\"13\" fill=\"#0f172a\">\n\
         <rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#ffffff\"/>\n\
         <path d=\"{edges}\" fill=\"none\" stroke=\"#94a3b8\" stroke-width=\"1.5\"/>\n{boxes}</svg>\n"
    )
}
