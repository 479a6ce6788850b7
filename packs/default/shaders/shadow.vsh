#version 330 compatibility

#include "/lib/common.glsl"
#include "/lib/shadow_space.glsl"
#include "/lib/wind.glsl"

uniform mat4 shadowModelView;
uniform mat4 shadowModelViewInverse;

out vec4 uvAndWorld; // the texture coordinate; the world's x and z
out vec3 clip;       // before distortion
out vec3 tint;
flat out int block;

void main() {
    vec3 position = applyWind((shadowModelViewInverse * (gl_ModelViewMatrix * gl_Vertex)).xyz);
    uvAndWorld = vec4((gl_TextureMatrix[0] * gl_MultiTexCoord0).xy, position.xz + cameraPosition.xz);
    tint = gl_Color.rgb;
    block = getBlockId();
    clip = (gl_ProjectionMatrix * (shadowModelView * vec4(position, 1.0))).xyz;
    gl_Position = vec4(distortShadow(clip), 1.0);
}
