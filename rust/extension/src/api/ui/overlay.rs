//! `IrisDebugOverlay`: GPU times and a buffer viewer.

use godot::classes::node::ProcessMode;
use godot::classes::scroll_container::ScrollMode;
use godot::classes::text_server::AutowrapMode;
use godot::classes::{
    HBoxContainer, IPanelContainer, Label, OptionButton, PanelContainer, ScrollContainer, VBoxContainer,
};
use godot::global::HorizontalAlignment;
use godot::prelude::*;

use super::find_target_renderer;
use super::widgets::{add_child, add_expanding_child, add_margin_container};
use crate::api::renderer::IrisRenderer;

/// Numbers that change more often are unreadable.
const UPDATE_INTERVAL_SECONDS: f64 = 0.25;
/// The list scrolls if it is taller than this fraction of the viewport.
const MAX_LIST_HEIGHT_FRACTION: f32 = 0.65;
/// In pixels.
const ERROR_WIDTH: f32 = 360.0;
const MAX_ERROR_LINE_COUNT: i32 = 8;

/// Lists the GPU time of each of a pack's passes, and shows any of its buffers in a corner of the viewport.
///
/// It also shows the error of a failed load. It measures only while it is visible. Its text uses the theme type variation `IrisDebugText`.
#[derive(GodotClass)]
#[class(init, base = PanelContainer)]
pub struct IrisDebugOverlay {
    base: Base<PanelContainer>,
    /// The renderer to measure. If unset, it is the one in this control's viewport, or else the first in the tree.
    #[export]
    renderer: Option<Gd<IrisRenderer>>,
    layout: Option<OverlayLayout>,
    /// The renderer whose debug properties this overlay has set, and must reset.
    measured_renderer: Option<Gd<IrisRenderer>>,
    seconds_until_update: f64,
}

#[godot_api]
impl IPanelContainer for IrisDebugOverlay {
    fn ready(&mut self) {
        self.base_mut().set_process_mode(ProcessMode::ALWAYS);
        self.layout = Some(self.unbind(|panel| OverlayLayout::new(panel)));
    }

    fn exit_tree(&mut self) {
        self.stop_measuring();
    }

    fn process(&mut self, delta: f64) {
        let renderer = if self.base().is_visible_in_tree() {
            find_target_renderer(&self.base(), self.renderer.as_ref())
        } else {
            None
        };
        let measured_id = self.measured_renderer.as_ref().map(Gd::instance_id_unchecked);
        if renderer.as_ref().map(Gd::instance_id) != measured_id {
            self.stop_measuring();
            self.measured_renderer.clone_from(&renderer);
        }
        let Some(mut renderer) = renderer else { return };
        let Some(layout) = &mut self.layout else { return };
        let shown_buffer = layout.selected_buffer();
        renderer.bind_mut().measure_gpu_time = true;
        renderer.bind_mut().shown_buffer = shown_buffer;

        self.seconds_until_update -= delta;
        if self.seconds_until_update <= 0.0 {
            self.seconds_until_update = UPDATE_INTERVAL_SECONDS;
            // The renderer must not be bound while controls change, since the game's signal handlers may call it.
            let gpu_times = renderer.bind().get_gpu_times();
            let buffer_names = renderer.bind().get_buffer_names();
            let error = renderer.bind().get_error();
            layout.show_error(&error);
            layout.show_gpu_times(&gpu_times);
            if buffer_names != layout.buffer_names {
                layout.show_buffer_names(buffer_names);
            }
        }
    }
}

impl IrisDebugOverlay {
    fn stop_measuring(&mut self) {
        if let Some(mut renderer) = self.measured_renderer.take().filter(Gd::is_instance_valid) {
            let mut renderer = renderer.bind_mut();
            renderer.measure_gpu_time = false;
            renderer.shown_buffer = GString::new();
        }
    }
}

struct OverlayLayout {
    error_label: Gd<Label>,
    /// Item 0 selects no buffer, and item `i + 1` selects `buffer_names[i]`.
    buffer_dropdown: Gd<OptionButton>,
    buffer_names: PackedStringArray,
    scroll_container: Gd<ScrollContainer>,
    pass_column: Gd<Label>,
    time_column: Gd<Label>,
}

impl OverlayLayout {
    fn new(panel: &Gd<PanelContainer>) -> Self {
        let rows = add_child::<VBoxContainer>(&add_margin_container(panel), "Rows");
        let mut error_label = add_child::<Label>(&rows, "Error");
        error_label.set_theme_type_variation("IrisDebugText");
        error_label.set_autowrap_mode(AutowrapMode::WORD_SMART);
        error_label.set_custom_minimum_size(Vector2::new(ERROR_WIDTH, 0.0));
        error_label.set_max_lines_visible(MAX_ERROR_LINE_COUNT);
        error_label.hide();
        let buffer_dropdown = add_child(&rows, "Buffers");
        let mut scroll_container = add_child::<ScrollContainer>(&rows, "Scroll");
        scroll_container.set_horizontal_scroll_mode(ScrollMode::DISABLED);
        let columns = add_expanding_child::<HBoxContainer>(&scroll_container, "Columns");
        let add_column = |name| {
            let mut label = add_expanding_child::<Label>(&columns, name);
            label.set_theme_type_variation("IrisDebugText");
            label
        };
        let pass_column = add_column("Passes");
        let mut time_column = add_column("Times");
        time_column.set_horizontal_alignment(HorizontalAlignment::RIGHT);
        let buffer_names = PackedStringArray::new();
        let mut layout =
            Self { error_label, buffer_dropdown, buffer_names, scroll_container, pass_column, time_column };
        layout.show_buffer_names(PackedStringArray::new());
        layout
    }

    fn show_error(&mut self, error: &GString) {
        self.error_label.set_text(error);
        self.error_label.set_visible(!error.is_empty());
    }

    /// The name of the selected buffer, or an empty string.
    fn selected_buffer(&self) -> GString {
        let index = usize::try_from(self.buffer_dropdown.get_selected() - 1).ok();
        index.and_then(|index| self.buffer_names.get(index)).unwrap_or_default()
    }

    /// Replaces the dropdown's items. The selected buffer stays selected if `names` contains it.
    fn show_buffer_names(&mut self, names: PackedStringArray) {
        let selected_buffer = self.selected_buffer();
        self.buffer_dropdown.clear();
        self.buffer_dropdown.add_item("Show no buffer");
        for name in names.as_slice() {
            self.buffer_dropdown.add_item(name);
        }
        self.buffer_dropdown.select(names.find(&selected_buffer, None).map_or(0, |index| index as i32 + 1));
        self.buffer_names = names;
    }

    /// Lists the total first, so that it is visible without scrolling.
    fn show_gpu_times(&mut self, gpu_times: &Dictionary<GString, f64>) {
        // `sum` would return -0.0 for an empty list, which is printed with its sign.
        let total_ms = gpu_times.iter_shared().fold(0.0, |total, (_, milliseconds)| total + milliseconds);
        let mut pass_lines = vec!["GPU total".to_owned()];
        let mut time_lines = vec![format!("{total_ms:.2} ms")];
        for (name, milliseconds) in gpu_times.iter_shared() {
            pass_lines.push(name.to_string());
            time_lines.push(format!("{milliseconds:.2} ms"));
        }
        self.pass_column.set_text(&pass_lines.join("\n"));
        self.time_column.set_text(&time_lines.join("\n"));
        let max_height = self.scroll_container.get_viewport_rect().size.y * MAX_LIST_HEIGHT_FRACTION;
        let height = self.pass_column.get_minimum_size().y.min(max_height);
        self.scroll_container.set_custom_minimum_size(Vector2::new(0.0, height));
    }
}
