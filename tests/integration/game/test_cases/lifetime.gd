extends "../test_case.gd"
## Loads, switches, resizes, reparents and frees a renderer, also during loads, and detects leaks.

const SIZES: Array[Vector2i] = [Vector2i(1, 1), Vector2i(131, 7), Vector2i(96, 64)]
## Allocators and drivers retain some freed memory.
const MAX_RESIDENT_GROWTH_KIB := 24 * 1024


func run() -> void:
	var cycle_count := arguments[0].to_int()
	var baseline := {}
	for cycle in cycle_count:
		await _run_cycle(cycle)
		if cycle == ceili(cycle_count / 4.0):
			baseline = await _measure_resource_usage()
	var final_usage := await _measure_resource_usage()
	print("@note after %d cycles %s, baseline %s" % [cycle_count, final_usage, baseline])
	assert_true(
		final_usage.resident_kib - baseline.resident_kib < MAX_RESIDENT_GROWTH_KIB,
		"resident memory grows by less than %d KiB" % MAX_RESIDENT_GROWTH_KIB
	)
	for counter: String in ["objects", "orphans", "video_bytes"]:
		assert_equal(final_usage[counter], baseline[counter], counter)


func _run_cycle(cycle: int) -> void:
	var parent := Node.new()
	add_child(parent)
	var renderer := add_renderer(PACK_PATH)
	await wait_for_load(renderer)
	resize_viewport(Vector2i.ONE)
	await wait_for_frames(2)
	assert_equal(renderer.read_buffer("colortex0").get_size(), Vector2i.ONE, "the smallest size")
	renderer.options = {"INVERT": true}
	for size in SIZES:
		resize_viewport(size)
		await wait_for_frames()
	await wait_for_load(renderer)
	await wait_for_frames()
	assert_colors(INVERTED_COLORS, "after resizing")

	renderer.options = {}
	await wait_for_frames(cycle % 3)
	renderer.reparent(parent)
	await wait_for_load(renderer)
	assert_colors(SWAPPED_COLORS, "after reparenting")

	renderer.options = {"GAIN": 0.5}
	await wait_for_frames(cycle % 4)
	if cycle % 2 == 0:
		parent.free()
	else:
		parent.queue_free()
	await wait_for_frames(2)
	assert_colors(GODOT_COLORS, "after freeing")


func _measure_resource_usage() -> Dictionary:
	# A cancelled load finishes on its own thread, and the device frees resources a few frames later.
	await get_tree().create_timer(1.0).timeout
	await wait_for_frames(4)
	# The render thread holds two temporary objects while it draws a scene.
	RenderingServer.force_sync()
	return {
		"objects": Performance.get_monitor(Performance.OBJECT_COUNT),
		"orphans": Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT),
		"video_bytes":
		(
			Performance.get_monitor(Performance.RENDER_TEXTURE_MEM_USED)
			+ Performance.get_monitor(Performance.RENDER_BUFFER_MEM_USED)
		),
		"resident_kib": _read_resident_kib(),
	}


## Reads the process's resident memory. Godot's monitors exclude the extension and the driver.
func _read_resident_kib() -> int:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while status != null and not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("RssAnon:"):
			return line.to_int()
	print("@note skipped: the resident memory check needs /proc/self/status (Linux)")
	return 0
