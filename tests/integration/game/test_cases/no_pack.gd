extends "../test_case.gd"
## With no pack, the extension allocates nothing, with or without an IrisRenderer node.


func run() -> void:
	await wait_for_frames(2)
	assert_equal(get_tree().root.get_child_count(true), 2, "the number of the root's children")
	var renderer := IrisRenderer.new()
	await wait_for_frames(4)
	var baseline := _measure_resource_usage()
	add_child(renderer)
	await wait_for_frames(2)
	assert_equal(_measure_resource_usage(), baseline, "the count of objects and video memory")
	assert_colors(GODOT_COLORS, "with no pack")


func _measure_resource_usage() -> Array[float]:
	return [
		Performance.get_monitor(Performance.OBJECT_COUNT),
		Performance.get_monitor(Performance.RENDER_TEXTURE_MEM_USED),
	]
