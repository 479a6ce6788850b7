extends Node
## The interactive demo: a scene, a renderer, a fly camera and the UI controls.

const Controls := preload("controls.gd")
const FlyCamera := preload("fly_camera.gd")
const JobNodeFactory := preload("job_node_factory.gd")


func _init(config: Dictionary) -> void:
	var scene := JobNodeFactory.create_scene(config)
	var camera := JobNodeFactory.create_camera(config.replay)
	camera.set_script(FlyCamera)
	var renderer := JobNodeFactory.configure_renderer(config, scene)
	for node: Node in [camera, scene, renderer, Controls.new(renderer)]:
		if node.get_parent() == null:
			add_child(node)
