extends "../test_case.gd"
## In each stretch mode, the pack's buffers have the size of the window's 3D render target.

const WINDOW_SIZE := Vector2i(201, 107)
const ASPECTS: Array[Window.ContentScaleAspect] = [
	Window.CONTENT_SCALE_ASPECT_IGNORE,
	Window.CONTENT_SCALE_ASPECT_KEEP,
	Window.CONTENT_SCALE_ASPECT_EXPAND,
]


func run() -> void:
	var window := get_window()
	var renderer: IrisRenderer = window.get_node("IrisRenderer")
	window.size = WINDOW_SIZE
	for mode: Window.ContentScaleMode in 3:
		for aspect in ASPECTS:
			for factor: float in [1.0, 1.3]:
				window.content_scale_mode = mode
				window.content_scale_aspect = aspect
				window.content_scale_factor = factor
				await wait_for_frames(3)
				var context := "in mode %d, aspect %d, factor %s" % [mode, aspect, factor]
				var size := window.get_texture().get_image().get_size()
				assert_equal(
					renderer.read_buffer("colortex0").get_size(), size, "the size " + context
				)
				assert_colors(SWAPPED_COLORS, context)
