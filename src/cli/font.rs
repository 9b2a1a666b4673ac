//! The font of pictures. It is built in, so that they need none from the system.

use plotters::style::{FontStyle, register_font};

/// What an SVG asks its viewer for.
pub const NAME: &str = "sans-serif";

/// Must come before any text is measured or drawn.
pub fn register() {
    let registered = register_font(NAME, FontStyle::Normal, dejavu::sans::regular());
    assert!(registered.is_ok(), "the built-in font is well-formed");
}
