extends RefCounted
## Measures the frame times (as medians) and the reload time of a running pack.

## Godot draws with slower ubershader pipelines until it has compiled the specialised ones.
const WARM_UP_MSEC := 1500
## GPU timestamps are available this many frames after they are written.
const TIMESTAMP_LATENCY_FRAMES := 4
## With several frames in flight, completion times are uneven, so each sample averages this many.
const FRAMES_PER_SAMPLE := 4


static func measure_frames(renderer: IrisRenderer, frame_count: int) -> Dictionary:
	var warm_up_end_msec := Time.get_ticks_msec() + WARM_UP_MSEC
	while Time.get_ticks_msec() < warm_up_end_msec:
		await RenderingServer.frame_post_draw

	var frame_ms: Array[float] = []
	for sample in maxi(1, ceili(float(frame_count) / FRAMES_PER_SAMPLE)):
		var start_usec := Time.get_ticks_usec()
		for frame in FRAMES_PER_SAMPLE:
			await RenderingServer.frame_post_draw
		frame_ms.append((Time.get_ticks_usec() - start_usec) / 1000.0 / FRAMES_PER_SAMPLE)

	var cpu_ms: Array[float] = []
	for frame in frame_count:
		await RenderingServer.frame_post_draw
		cpu_ms.append(renderer.report().cpu_ms)
	return {
		"device": RenderingServer.get_video_adapter_name(),
		"frame_ms": _get_median(frame_ms),
		"median_cpu_ms": _get_median(cpu_ms),
		"median_gpu_ms": await _measure_gpu_ms(renderer, frame_count),
	}


## Reloads the running pack in the background, as an option change does, and measures the time.
static func measure_reload(renderer: IrisRenderer) -> Dictionary:
	var initial_load_ms: Dictionary = renderer.report().load_ms
	renderer.measure_gpu_time = false
	renderer.load_in_background = true
	var state := {"frames_left": -1}
	renderer.pack_loaded.connect(func() -> void: state.frames_left = FRAMES_PER_SAMPLE)
	renderer.pack_failed.connect(func(_message: String) -> void: state.frames_left = 1)
	renderer.reload()
	var start_usec := Time.get_ticks_usec()
	var longest_frame_usec := 0
	while state.frames_left != 0:
		var frame_start_usec := Time.get_ticks_usec()
		await RenderingServer.frame_post_draw
		longest_frame_usec = maxi(longest_frame_usec, Time.get_ticks_usec() - frame_start_usec)
		state.frames_left -= int(state.frames_left > 0)
	return {
		"load_ms": initial_load_ms,
		"reload_ms": (Time.get_ticks_usec() - start_usec) / 1000.0,
		"reload_longest_frame_ms": longest_frame_usec / 1000.0,
		"reload_stage_ms": renderer.report().load_ms,
	}


static func _measure_gpu_ms(renderer: IrisRenderer, frame_count: int) -> Dictionary:
	renderer.measure_gpu_time = true
	var samples := {}
	for frame in frame_count + TIMESTAMP_LATENCY_FRAMES:
		await RenderingServer.frame_post_draw
		for entry: Array in renderer.report().gpu_ms:
			samples.get_or_add(entry[0], []).append(entry[1])
	for pass_name: String in samples:
		samples[pass_name] = _get_median(samples[pass_name])
	return samples


static func _get_median(values: Array) -> float:
	values.sort()
	return values[values.size() >> 1]
