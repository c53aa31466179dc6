// Positions are relative to the eye, along the world's axes. Colours are linear until `finish`.
// A software rasteriser reads a uniform anew for every eight pixels, at the cost of ten inputs from
// the vertex shader. So steady air is compiled in, and the view reaches pixels through their inputs.
layout(std140) uniform View {
    mat4 to_clip;
    mat4 to_shadow;
    mat3 to_ray;  // from the screen to a ray, at a depth of 1
    vec4 air[5];
    vec4 clock;  // x runs from 0 to 1 in an hour
    vec4 fires[FIRES];  // place and strength
};

#ifndef AIR0
#define AIR0 air[0]
#define AIR1 air[1]
#define AIR2 air[2]
#define AIR3 air[3]
#define AIR4 air[4]
#endif
#define sun_direction AIR0.xyz
#define night AIR0.w
#define sunlight AIR1.rgb
#define range_m AIR1.w
#define skylight AIR2.rgb
#define sight_m AIR2.w
#define zenith AIR3.rgb
#define fog AIR4.rgb

vec3 turned(vec4 turn, vec3 v) {
    return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v);
}

// Light from the side of the sky opposite the sun keeps shape in the shade.
vec3 ambient(vec3 facing, float glow) {
    vec3 open = skylight * (0.8 + 0.28 * facing.z + 0.14 * facing.x - 0.1 * facing.y);
    // Petals and cloth are bright only with the day that shines through them. Flames always are.
    float own = mix(1.0 - 0.93 * night, 1.0, smoothstep(0.5, 0.8, glow));
    return mix(open, vec3(1.1 * own), glow);
}

vec3 direct(vec3 facing, float glow) {
    return sunlight * max(dot(facing, sun_direction), 0.0) * (1.0 - glow);
}
