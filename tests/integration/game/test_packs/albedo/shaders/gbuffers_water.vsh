#version 330 compatibility
#include "/lib/vertex.glsl"
