// Surface shading. Requires sky_table.glsl.

#include "/lib/surface.glsl"
#include "/lib/shadows.glsl"

uniform int heldBlockLightValue;
uniform float nightVision;

const vec3 TORCH_COLOR = vec3(1.0, 0.47, 0.16) * 1.7 * BLOCK_LIGHT;
const vec3 CAVE_LIGHT = vec3(0.013, 0.016, 0.022);

float fresnel(float cosine, float baseReflectance) {
    return mix(baseReflectance, 1.0, pow(saturate(1.0 - cosine), 5.0));
}

// The GGX specular highlight of the sun or the moon. `view` points away from the camera.
float getSpecularHighlight(vec3 normal, vec3 view, float smoothness, float baseReflectance) {
    vec3 halfway = normalize(lightDirection - view);
    float width = square(max(square(1.0 - smoothness), 0.02));
    float lobe = width / square(square(saturate(dot(normal, halfway))) * (width - 1.0) + 1.0);
    float incidence = max(dot(halfway, lightDirection), 0.3);
    float cosLight = saturate(dot(normal, lightDirection));
    return min(lobe * fresnel(incidence, baseReflectance) * cosLight / (4.0 * square(incidence)), 24.0);
}

// Returns the irradiance from the sky, plus the light that the ground reflects.
vec3 getSkyIrradiance(vec3 normal) {
    const vec3 GROUND = vec3(0.13, 0.125, 0.08);
    vec3 sky = getTableColor(TABLE_AMBIENT_LIGHT);
    vec3 bounced = GROUND * (sky + getTableColor(TABLE_DIRECT_LIGHT) * (0.2 + 0.8 * lightDirection.y));
    float skyFactor = (0.7 + 0.3 * normal.y) * (1.0 + 0.2 * dot(normal, lightDirection));
    return SKY_LIGHT * (sky * skyFactor + bounced * (0.6 - 0.4 * normal.y));
}

// Block light is attenuated in daylight, to model eye adaptation.
vec3 getBlockIrradiance(Surface surface, vec3 position) {
    float level = max(surface.blockLight, (float(heldBlockLightValue) - length(position)) / 17.0);
    float daylight = square(surface.skyLight) * smoothstep(-0.05, 0.3, sunDirection.y);
    return TORCH_COLOR * (0.7 * pow(level, 5.0) + 0.35 * level * level) * (1.0 - 0.75 * daylight);
}

// Returns the factor for the diffuse reflection of direct light.
float getDiffuseFactor(Surface surface, vec3 view) {
    float cosLight = dot(surface.normal, lightDirection);
    float forwardScatter = 0.1 * evaluatePhase(dot(view, lightDirection), 0.5);
    if (surface.material == MATERIAL_PLANT) return 0.45 + 0.3 * lightDirection.y + forwardScatter;
    if (surface.material == MATERIAL_LEAVES) return 0.7 * saturate(cosLight) + 0.25 + forwardScatter;
    return saturate(cosLight);
}

vec3 shadeSurface(Surface surface, vec3 position, float jitter) {
    vec3 view = normalize(position);
    vec3 albedo = toLinear(surface.albedo);
    bool metal = surface.material == MATERIAL_METAL;

    float diffuseFactor = getDiffuseFactor(surface, view);
    vec3 direct = getTableColor(TABLE_DIRECT_LIGHT);
    if (diffuseFactor > 0.0 && direct.r > 0.0) {
        // For backlit foliage the shadow sample is offset towards the light, which approximates translucency.
        bool backlit = dot(surface.normal, lightDirection) < 0.0;
        direct *= getSunVisibility(position, backlit ? lightDirection : surface.normal, surface.skyLight, jitter);
    }
    float skyExposure = square(surface.skyLight);
    vec3 ambient = getSkyIrradiance(surface.normal) * skyExposure + getBlockIrradiance(surface, position);
    ambient += CAVE_LIGHT + 0.3 * nightVision;
    vec3 diffuse = albedo * (direct * diffuseFactor * mix(surface.occlusion, 1.0, 0.7) + ambient * surface.occlusion);

    float baseReflectance = metal ? 0.8 : 0.04;
    float reflectance = fresnel(-dot(surface.normal, view), baseReflectance) * square(surface.smoothness);
    vec3 specular = sampleSkyTable(reflect(view, surface.normal)) * reflectance * square(skyExposure)
        * surface.occlusion;
    float gloss = saturate(4.0 * surface.smoothness);
    specular += direct * gloss * getSpecularHighlight(surface.normal, view, surface.smoothness, baseReflectance);
    return (metal ? 0.6 * diffuse + specular * albedo : diffuse + specular) + albedo * surface.emission * 5.0;
}
