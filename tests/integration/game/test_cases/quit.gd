extends "../test_case.gd"
## Brings a renderer to the state that the first argument names. The runner then quits in it.


func run() -> void:
	var state := arguments[0]
	var renderer := add_renderer(PACK_PATH)
	if state != "loading":
		await wait_for_load(renderer)
		assert_colors(SWAPPED_COLORS, "before quitting")
	if state in ["loading", "switching", "reparented", "freed"]:
		# The default pack loads slowly enough that the load is still running at exit.
		renderer.pack_path = "res://addons/gdiris/packs/default"
		await wait_until(func() -> bool: return renderer.get_progress() >= 0.1, "the load to start")
	match state:
		"warmup":
			renderer.options = {"INVERT": true}
			await wait_until(
				func() -> bool: return renderer.get_progress() > WARMUP_PROGRESS,
				"the warm-up to start"
			)
		"minimum_size":
			resize_viewport(Vector2i.ONE)
			await wait_for_frames()
		"reparented":
			renderer.reparent(get_tree().current_scene)
		"freed":
			renderer.free()
