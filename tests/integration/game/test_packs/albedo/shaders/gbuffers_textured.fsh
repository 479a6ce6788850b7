#version 330 compatibility
#include "/lib/fragment.glsl"
