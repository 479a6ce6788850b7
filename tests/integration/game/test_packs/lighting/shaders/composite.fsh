#version 330 compatibility
// Writes one value to each column of colortex1, in the order of the enum Uniform in view_test_case.gd.

/*
const int colortex1Format = RGBA32F;
*/
const float sunPathRotation = -25.0;
const float PI = 3.14159265;

uniform mat4 gbufferModelView;
uniform mat4 gbufferProjection;
uniform vec3 shadowLightPosition;
uniform ivec2 eyeBrightness;
uniform float eyeAltitude;
uniform float far;
uniform float sunAngle;
uniform int isEyeInWater;
uniform int worldTime;

// Returns the view space direction of the sun on its path, `revolutions` after noon.
vec3 getSunDirection(float revolutions) {
    float angle = 2.0 * PI * revolutions;
    float tilt = radians(sunPathRotation);
    return mat3(gbufferModelView) * vec3(-sin(angle), cos(angle) * cos(tilt), -cos(angle) * sin(tilt));
}

// Minecraft's sun moves more slowly around noon than around midnight.
float getRevolutionsFromTime() {
    float dayFraction = fract(float(worldTime) / 24000.0 - 0.25);
    return mix(dayFraction, 0.5 - 0.5 * cos(PI * dayFraction), 1.0 / 3.0);
}

vec3 getValue(int column) {
    if (column == 0) return normalize(shadowLightPosition);
    if (column == 1) return getSunDirection(sunAngle - 0.25);
    if (column == 2) return getSunDirection(getRevolutionsFromTime());
    if (column == 3) return vec3(sunAngle);
    if (column == 4) return vec3(eyeBrightness, 0.0);
    if (column == 5) return vec3(isEyeInWater);
    if (column == 6) return vec3(eyeAltitude);
    if (column == 7) return vec3(far);
    return vec3(gbufferProjection[3][2] / (gbufferProjection[2][2] + 1.0));
}

/* RENDERTARGETS: 1 */
void main() {
    gl_FragData[0] = vec4(getValue(int(gl_FragCoord.x)), 1.0);
}
