#include "support/scenes.h"

#include "base/file.h"

#include <string.h>

static void assert_in_order(const char *page, const char *const *parts)
{
    for (; *parts; parts++) {
        assert_contains(page, *parts);
        page = strstr(page, *parts);
    }
}

TEST(a_report_has_its_verdict_first_and_needs_no_other_file)
{
    assert_exit(thruwall("check drawer --model stock --html r.html"), 1, "");
    const char *page = read_file("r.html", NULL);
    assert_in_order(page, (const char *[]){"<h1>", "<strong>FAIL</strong>",
                                           "Warning: source &#39;radio&#39; is inside",
                                           "src=\"data:image/svg+xml;base64,", "Measured (dB)",
                                           "<h2>Sources", "<h2>Method",
                                           "thruwall check drawer --model stock", NULL});
    for (const char *at = page; (at = strstr(at, "src=\"")); at++)
        ck_assert_int_eq(strncmp(at, "src=\"data:", 10), 0);
    ck_assert_ptr_null(strstr(page, "href"));
}

TEST(the_audio_elements_of_a_check_find_their_files_beside_the_page)
{
    thruwall_ok("check stud_wall --out 'my results' --html elsewhere.html");
    assert_contains(read_file("my results/index.html", NULL), "src=\"./01-behind_half.open.wav\"");
    assert_contains(read_file("elsewhere.html", NULL), "src=\"./my%20results/02-behind_full.wav\"");
    ck_assert(tw_file_exists("my results/01-behind_half.open.wav"));
}

TEST(an_awkward_name_stays_text_everywhere)
{
    const char *name = "\"=1+1 \\\"q\\\" 's' `touch ran` <b>x</b>\\ntouch ran\"";
    write_file(
        "scene.yaml",
        test_format("thruwall: 1\nmaterials: [{name: %s, loss_db: 20, source: <script>}]\n"
                    "solids: [{name: w, material: %s, box: {min: [1, -9, -9], max: [2, 9, 9]}}]\n"
                    "sources: [{name: s, position: [0, 0, 0]}]\n"
                    "listeners: [{name: %s, position: [4, 0, 0], placard: %s}]\n",
                    name, name, name, name));
    csv listeners = csv_of(thruwall_ok("check scene.yaml --html r.html --junit j.xml --plot p.svg "
                                       "--table listeners --format csv"));
    ck_assert_str_eq(csv_text(listeners, 0, "placard"),
                     "'=1+1 \"q\" 's' `touch ran` <b>x</b>\ntouch ran");
    static const char *const files[] = {"r.html", "j.xml", "p.svg"};
    for (size_t i = 0; i < TW_COUNT(files); i++) {
        const char *text = read_file(files[i], NULL);
        assert_contains(text, "`touch ran`");
        ck_assert(!strstr(text, "<b>") && !strstr(text, "<script>"));
    }
    ck_assert(!tw_file_exists("ran"));
}

static const char *const reporting[] = {
    "measure a.wav a.wav --placard 0",
    "rate glass_6mm --require rw>=30",
    ("insulation --source-room l.csv:loud --receiving-room l.csv:soft --t60 0.5 --volume 50 "
     "--area 10 --require dnt_w>=30"),
};

TEST_LOOP(every_command_that_reports_has_a_verdict_a_plot_and_a_method, i, TW_COUNT(reporting))
{
    thruwall_ok("signal pink --duration 2 -o a.wav");
    write_file("l.csv",
               "name,100,125,160,200,250,315,400,500,630,800,1000,1250,1600,2000,2500,3150\n"
               "loud,90,90,90,90,90,90,90,90,90,90,90,90,90,90,90,90\n"
               "soft,50,50,50,50,50,50,50,50,50,50,50,50,50,50,50,50\n");
    thruwall_ok("%s --html r.html", reporting[i]);
    assert_in_order(read_file("r.html", NULL), (const char *[]){"<strong>PASS</strong>", "<img",
                                                                "<table>", "<h2>Method", NULL});
}

TEST(a_report_quotes_its_command_as_a_shell_would_need)
{
    write_file("o'k;.csv", "name,125,250,500,1000,2000\nw,30,35,40,45,50\n");
    const char *words[] = {build_path("thruwall"), "rate", "o'k;.csv", "--html", "r.html", NULL};
    assert_exit(run_program(words), 0, "");
    assert_contains(read_file("r.html", NULL),
                    "rate &#39;o&#39;\\&#39;&#39;k;.csv&#39; --html r.html");
}
