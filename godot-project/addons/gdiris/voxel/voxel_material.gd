@tool
class_name IrisVoxelMaterial
extends ShaderMaterial
## A material for meshes that use the voxel vertex layout.
##
## Set the shader parameters [code]albedo_array[/code] and, for LabPBR, [code]normal_array[/code]
## and [code]specular_array[/code]. Any other [ShaderMaterial] with those parameters works too,
## once it has the metadata [code]iris_voxel[/code].

enum Layer { SOLID, CUTOUT, TRANSLUCENT }

const SHADERS: Array[Shader] = [
	preload("solid.gdshader"), preload("cutout.gdshader"), preload("translucent.gdshader")
]

## Which of the pack's terrain programs draws the surface.
@export var layer: Layer = Layer.SOLID:
	set(value):
		layer = value
		shader = SHADERS[layer]
		set_meta(&"iris_voxel", str(Layer.find_key(layer)).to_lower())


func _init() -> void:
	layer = Layer.SOLID
