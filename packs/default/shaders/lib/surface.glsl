// The shading inputs of a pixel, and their packing into three 32 bit buffers.

const int MATERIAL_PLAIN = 0;
const int MATERIAL_LEAVES = 1; // partly translucent
const int MATERIAL_PLANT = 2;  // so thin that both sides are lit
const int MATERIAL_METAL = 3;

struct Surface {
    vec3 albedo; // sRGB
    float smoothness;
    vec3 normal;
    int material;
    float blockLight;
    float skyLight;
    float occlusion; // 1 is unoccluded
    float emission;
};

void packSurface(Surface surface, out vec4 albedo, out vec4 normal, out vec4 light) {
    albedo = vec4(surface.albedo, surface.smoothness);
    normal = vec4(surface.normal * 0.5 + 0.5, float(surface.material) / 3.0);
    light = vec4(surface.blockLight, surface.skyLight, surface.occlusion, surface.emission);
}

vec3 unpackNormal(vec4 normal) {
    return normalize(normal.xyz * 2.0 - 1.0);
}

Surface unpackSurface(vec4 albedo, vec4 normal, vec4 light) {
    int material = int(normal.a * 3.0 + 0.5);
    return Surface(albedo.rgb, albedo.a, unpackNormal(normal), material, light.r, light.g, light.b, light.a);
}
