extends SubViewport
## Renders one job offscreen, and saves its output image, its report and optionally its buffers.
##
## A scene may have a method [code]step(frame, renderer, camera)[/code], called before each frame.

const JobNodeFactory := preload("job_node_factory.gd")
const FrameProfiler := preload("frame_profiler.gd")

var _config: Dictionary


func _init(config: Dictionary) -> void:
	_config = config
	size = Vector2i(config.replay.size[0], config.replay.size[1])
	own_world_3d = true
	render_target_update_mode = SubViewport.UPDATE_ALWAYS


func run() -> void:
	# Start at a frame boundary, so that each loop iteration below processes and draws one frame.
	await RenderingServer.frame_post_draw
	var previous_environment: Dictionary[String, String] = {}
	for variable: String in _config.environment:
		previous_environment[variable] = OS.get_environment(variable)
		OS.set_environment(variable, _config.environment[variable])
	# The harness starts Godot with --fixed-fps 60.
	Engine.time_scale = _config.replay.frame_time * 60.0
	var video_bytes_before := _get_video_memory_bytes()
	var scene := JobNodeFactory.create_scene(_config)
	var camera := JobNodeFactory.create_camera(_config.replay)
	var renderer := JobNodeFactory.configure_renderer(_config, scene)
	renderer.load_in_background = false
	for variable: String in _config.environment:
		OS.set_environment(variable, previous_environment[variable])
	for node: Node in [camera, scene, renderer]:
		if _config.measure_time and node == renderer:
			# Upload the scene before adding the renderer, as in a game that loads a pack later.
			await RenderingServer.frame_post_draw
			get_texture().get_image()
		if node.get_parent() == null:
			add_child(node)

	var start_usec := Time.get_ticks_usec()
	var first_frame_ms := 0.0
	var poses: Array = _config.replay.poses
	for frame in poses.size():
		JobNodeFactory.apply_pose(camera, poses[frame])
		if scene.has_method(&"step"):
			scene.call(&"step", frame, renderer, camera)
		await RenderingServer.frame_post_draw
		if frame == 0:
			get_texture().get_image()
			first_frame_ms = (Time.get_ticks_usec() - start_usec) / 1000.0
	var measurements := {"first_frame_ms": first_frame_ms}
	if _config.measure_time:
		measurements.merge(await FrameProfiler.measure_frames(renderer, poses.size()))
		measurements.video_bytes = _get_video_memory_bytes() - video_bytes_before
		measurements.merge(await FrameProfiler.measure_reload(renderer))
	_save_results(renderer, measurements)


func _get_video_memory_bytes() -> int:
	var texture_bytes := RenderingServer.get_rendering_info(
		RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED
	)
	return (
		texture_bytes
		+ RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_BUFFER_MEM_USED)
	)


func _save_results(renderer: IrisRenderer, measurements: Dictionary) -> void:
	var output_directory: String = _config.output_directory
	var report := renderer.report()
	report.merge(measurements, true)
	get_texture().get_image().save_png(output_directory.path_join("picture.png"))
	for target: Dictionary in report.get("targets", []) if _config.dump_buffers else []:
		var buffer := renderer.read_buffer(target.name)
		if buffer != null:
			var file := FileAccess.open(
				output_directory.path_join(target.name + ".bin"), FileAccess.WRITE
			)
			file.store_32(buffer.get_width())
			file.store_32(buffer.get_height())
			file.store_buffer(buffer.get_data())
	var report_file := FileAccess.open(output_directory.path_join("report.json"), FileAccess.WRITE)
	report_file.store_string(JSON.stringify(report, "\t", false))
