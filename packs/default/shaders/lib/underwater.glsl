// Absorption and scattering of light in water. Requires sky_table.glsl.

const vec3 WATER_ABSORPTION = vec3(0.40, 0.15, 0.125) / WATER_CLARITY; // for each block
const vec3 WATER_COLOR = vec3(0.008, 0.062, 0.088);

vec3 applyWaterFog(vec3 color, float rayLength, float skyLight) {
    vec3 light = getTableColor(TABLE_AMBIENT_LIGHT) + 0.4 * getTableColor(TABLE_DIRECT_LIGHT) * lightDirection.y;
    return mix(WATER_COLOR * light * skyLight, color, exp(-WATER_ABSORPTION * rayLength));
}
