#version 330 compatibility
#define PROGRAM_COLOR vec3(1.0, 0.0, 0.0)
#include "/lib/fragment.glsl"
