#version 120
// Red is the visibility past opaque casters as sampled by the terrain program, and green as sampled by the chain.
// Blue is 1 in full light, and behind a translucent caster it is that caster's green channel.

#include "/lib/shadow.glsl"

uniform sampler2D colortex0;
uniform sampler2D depthtex0;
uniform sampler2D shadowcolor0;
uniform sampler2DShadow shadowtex0;
uniform sampler2DShadow shadowtex1;
uniform mat4 gbufferProjectionInverse;
uniform mat4 gbufferModelViewInverse;

varying vec2 texcoord;

void main() {
    vec4 view = gbufferProjectionInverse * vec4(vec3(texcoord, texture2D(depthtex0, texcoord).r) * 2.0 - 1.0, 1.0);
    vec3 shadowCoord = shadowCoordinate((gbufferModelViewInverse * (view / view.w)).xyz);
    float opaqueVisibility = shadow2D(shadowtex1, shadowCoord).r;
    float filtered = mix(texture2D(shadowcolor0, shadowCoord.xy).g, 1.0, shadow2D(shadowtex0, shadowCoord).r);
    gl_FragColor = vec4(texture2D(colortex0, texcoord).r, opaqueVisibility, opaqueVisibility * filtered, 1.0);
}
