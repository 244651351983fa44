// A C++ program calls into each public header, so it links only if all have C linkage.
#include <thruwall/thruwall.h>

#include <array>
#include <cstdio>
#include <memory>

namespace
{

template <typename T> using owner = std::unique_ptr<T, void (*)(T *)>;

tw_error error;

bool prices_an_edge_and_a_material()
{
    std::array<double, 6> loss_db{};
    tw_diffraction_options door = tw_diffraction_defaults();
    door.source[1] = -1;
    door.receiver[1] = 1;
    return tw_band_count(door.bands) == loss_db.size() &&
           tw_diffraction_loss(&door, loss_db.data(), loss_db.size(), &error) == TW_OK &&
           tw_material_loss("glass_6mm", 0, door.bands, loss_db.data(), loss_db.size(), &error) ==
               TW_OK;
}

bool makes_voices_and_a_detector()
{
    tw_scene *scene = nullptr;
    tw_voices *voices = nullptr;
    tw_live_detector *detector = nullptr;
    bool made = tw_scene_open("booth", nullptr, &scene, &error) == TW_OK &&
                tw_voices_create(scene, nullptr, &voices, &error) == TW_OK &&
                tw_live_detector_create(nullptr, &detector, &error) == TW_OK;
    owner<tw_scene> own_scene(scene, tw_scene_close);
    owner<tw_voices> own_voices(voices, tw_voices_destroy);
    owner<tw_live_detector> own_detector(detector, tw_live_detector_destroy);
    return made;
}

} // namespace

int main()
{
    if (prices_an_edge_and_a_material() && makes_voices_and_a_detector())
        return 0;
    std::fprintf(stderr, "libthruwall %s from C++: %s\n", tw_version(), error.message);
    return 1;
}
