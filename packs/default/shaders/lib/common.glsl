// Included by every program: options, uniforms, coordinate spaces and noise.
//
// Positions are in player space (world-aligned, with the camera at the origin) unless their name says otherwise.

#include "/lib/settings.glsl"

uniform mat4 gbufferModelView;
uniform mat4 gbufferModelViewInverse;
uniform mat4 gbufferProjection;
uniform mat4 gbufferProjectionInverse;
uniform vec3 cameraPosition;
uniform float viewWidth;
uniform float viewHeight;
uniform float far;
uniform float frameTimeCounter;
uniform float rainStrength;
uniform int isEyeInWater;
uniform sampler2D noisetex;

// From shaders.properties.
uniform vec3 sunDirection;
uniform vec3 lightDirection; // towards the sun or the moon, whichever casts shadows
uniform float outdoors;      // the sky light at the camera, smoothed

// From block.properties.
const int BLOCK_WATER = 10001;
const int BLOCK_LEAVES = 10002;
const int BLOCK_PLANT = 10003;
const int BLOCK_PLANT_TOP = 10004;
const int BLOCK_GLOWING = 10005;

const float PI = 3.14159265;
const float TAU = 6.28318531;
const float GOLDEN_ANGLE = 2.39996323;

float saturate(float x) {
    return clamp(x, 0.0, 1.0);
}

float square(float x) {
    return x * x;
}

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

vec3 toLinear(vec3 color) {
    return pow(max(color, 0.0), vec3(2.2));
}

vec2 getViewSize() {
    return vec2(viewWidth, viewHeight);
}

vec3 project(mat4 projection, vec3 point) {
    vec4 clip = projection * vec4(point, 1.0);
    return clip.xyz / clip.w;
}

vec3 viewToPlayer(vec3 viewPosition) {
    return (gbufferModelViewInverse * vec4(viewPosition, 1.0)).xyz;
}

vec3 screenToPlayer(vec2 uv, float depth) {
    return viewToPlayer(project(gbufferProjectionInverse, vec3(uv, depth) * 2.0 - 1.0));
}

vec3 playerToScreen(vec3 position) {
    return project(gbufferProjection, (gbufferModelView * vec4(position, 1.0)).xyz) * 0.5 + 0.5;
}

// Returns one of four ordered dither thresholds in 0..1. The period is 2 pixels, so a 2 by 2 blur removes the pattern.
float coarseDither(vec2 pixel) {
    ivec2 p = ivec2(pixel) & 1;
    return (float(2 * (p.x ^ p.y) + p.y) + 0.5) / 4.0;
}

// Returns one of sixteen ordered dither thresholds, with a period of 4 pixels.
float dither(vec2 pixel) {
    return coarseDither(pixel) + (coarseDither(0.5 * pixel) - 0.5) / 4.0;
}

// Returns three independent channels of value noise in 0..1, with a cell size of 1.
vec3 valueNoise(vec2 point) {
    vec2 cellOffset = fract(point);
    return textureLod(noisetex, (floor(point) + cellOffset * cellOffset * (3.0 - 2.0 * cellOffset) + 0.5) / 256.0,
        0.0).rgb;
}

// The Henyey-Greenstein phase function, relative to isotropic scattering.
float evaluatePhase(float cosine, float anisotropy) {
    float g2 = anisotropy * anisotropy;
    return (1.0 - g2) * pow(1.0 + g2 - 2.0 * anisotropy * cosine, -1.5);
}
