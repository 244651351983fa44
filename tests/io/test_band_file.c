/* Workbooks, the suffixes of a table's name, and headings that may be bands. */
#include "support/scenes.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SCHEMAS "http://schemas.openxmlformats.org/"
#define MAIN " xmlns='" SCHEMAS "spreadsheetml/2006/main'"
#define PART(path, kind)                                                                           \
    "<Override PartName='/xl/" path "' ContentType='application/vnd.openxmlformats-" kind "+xml'/" \
    ">"

typedef struct named_text {
    const char *name, *text;
} named_text;

static uint32_t crc_of(const char *text)
{
    uint32_t crc = UINT32_MAX;
    for (; *text; text++) {
        crc ^= (unsigned char)*text;
        for (int bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320U : 0);
    }
    return ~crc;
}

static void put(FILE *zip, uint64_t value, int bytes)
{
    for (int i = 0; i < bytes; i++, value >>= 8)
        fputc((int)(value & 0xff), zip);
}

/* What a member's own header and its entry in the directory share. */
static void put_description(FILE *zip, named_text member)
{
    put(zip, 20, 10); /* version 2.0, with no flags, compression or date */
    put(zip, crc_of(member.text), 4);
    put(zip, strlen(member.text), 4);
    put(zip, strlen(member.text), 4);
    put(zip, strlen(member.name), 4);
}

static void write_zip(const char *path, const named_text *members, size_t count)
{
    FILE *zip = fopen(path, "wb");
    ck_assert_ptr_nonnull(zip);
    uint64_t *starts = test_alloc(count + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        fputs("PK\3\4", zip);
        put_description(zip, members[i]);
        fprintf(zip, "%s%s", members[i].name, members[i].text);
        starts[i + 1] = (uint64_t)ftell(zip);
    }
    for (size_t i = 0; i < count; i++) {
        fputs("PK\1\2", zip);
        put(zip, 20, 2);
        put_description(zip, members[i]);
        put(zip, 0, 10);
        put(zip, starts[i], 4);
        fputs(members[i].name, zip);
    }
    uint64_t directory_bytes = (uint64_t)ftell(zip) - starts[count];
    fputs("PK\5\6", zip);
    put(zip, 0, 4);
    put(zip, count, 2);
    put(zip, count, 2);
    put(zip, directory_bytes, 4);
    put(zip, starts[count], 6);
    ck_assert_int_eq(fclose(zip), 0);
}

/* From lines of cells between commas. Numbers are shown as `0.0`, and in column C as `0 "dB"`.
 * A line that starts with ! is hidden. */
static const char *sheet_xml(const char *text)
{
    const char *xml = "<worksheet" MAIN "><sheetData>";
    for (int row = 1; *text; row++) {
        bool is_hidden = *text == '!';
        text += is_hidden;
        xml = test_format("%s<row r='%d'%s>", xml, row, is_hidden ? " hidden='1'" : "");
        for (int column = 'A'; column == 'A' || text[-1] == ','; column++) {
            int length = (int)strcspn(text, ",\n");
            xml = strchr("-0123456789", *text)
                      ? test_format("%s<c r='%c%d' s='%d'><v>%.*s</v></c>", xml, column, row,
                                    column == 'C', length, text)
                      : test_format("%s<c r='%c%d' t='inlineStr'><is><t>%.*s</t></is></c>", xml,
                                    column, row, length, text);
            text += length + 1;
        }
        xml = test_format("%s</row>", xml);
    }
    return test_format("%s</sheetData></worksheet>", xml);
}

static void write_workbook(named_text first, named_text second)
{
    const named_text members[] = {
        {"[Content_Types].xml",
         "<Types xmlns='" SCHEMAS "package/2006/content-types'>" PART(
             "workbook.xml", "officedocument.spreadsheetml.sheet.main")
             PART("styles.xml", "officedocument.spreadsheetml.styles")
                 PART("_rels/workbook.xml.rels", "package.relationships") "</Types>"},
        {"xl/workbook.xml", test_format("<workbook" MAIN "><sheets><sheet name='%s' sheetId='1'/>"
                                        "<sheet name='%s' sheetId='2'/></sheets></workbook>",
                                        first.name, second.name)},
        {"xl/_rels/workbook.xml.rels",
         "<Relationships xmlns='" SCHEMAS "package/2006/relationships'/>"},
        {"xl/styles.xml",
         "<styleSheet" MAIN "><numFmts><numFmt numFmtId='164' formatCode='0.0'/>"
         "<numFmt numFmtId='165' formatCode='0 \"dB\"'/></numFmts>"
         "<cellXfs><xf numFmtId='164'/><xf numFmtId='165'/></cellXfs></styleSheet>"},
        {"xl/worksheets/sheet1.xml", sheet_xml(first.text)},
        {"xl/worksheets/sheet2.xml", sheet_xml(second.text)}};
    write_zip("lab.xlsx", members, TW_COUNT(members));
}

static const named_text notes = {"Notes", "Measured from 125 to 4000 Hz\n"},
                        panes = {"Panes", "name,250,500\nthin,23.44,29.46\nthick,31,37\n"},
                        doors = {"Doors - May", "Hz,TL (dB)\n250,-18\n500,-21\n"};

static double loss_db(const char *argument, const char *band)
{
    csv losses = csv_of(thruwall_ok("materials '%s' --format csv", argument));
    return csv_number(losses, csv_find(losses, "band_hz", band), "loss_db");
}

TEST(the_one_sheet_with_bands_is_read_without_its_formats)
{
    write_workbook(notes, panes);
    assert_near(loss_db("lab.xlsx:thin", "250"), 23.44, 1e-9);
    assert_near(loss_db("lab.xlsx:thin", "500"), 29.46, 1e-9);
}

TEST(a_hidden_row_is_a_specimen_like_any_other)
{
    write_workbook(notes, (named_text){"Walls", "name,250,500\ngood,40,45\n!bad,20,21\n"});
    assert_near(loss_db("lab.xlsx:bad", "500"), 21, 1e-9);
}

TEST(a_row_of_formulas_that_were_never_calculated_is_named)
{
    write_workbook(notes, (named_text){"Walls", "name,250,500\ngood,40,45\nbad\n"});
    assert_exit(thruwall("materials lab.xlsx"), 0, "'bad' has no values");
}

TEST(a_name_picks_all_the_rows_of_a_log_that_end_with_it)
{
    write_file("a.csv", "Time,Leq 250,Leq 500,Leq 1k,Lmax 250,Lmax 500,Lmax "
                        "1k\n10:00,1,2,3,7,8,9\n10:01,4,5,6,7,8,9\n");
    const char *names = thruwall_ok("materials a.csv:Leq --format csv");
    ck_assert(strstr(names, "10:00 Leq") && strstr(names, "10:01 Leq") && !strstr(names, "Lmax"));
}

TEST(a_percentage_that_a_workbook_may_hold_as_a_share_is_refused)
{
    write_workbook(notes, (named_text){"Doors", "name,Leak (%),250,500\na,0.005,40,45\n"});
    assert_exit(thruwall("materials lab.xlsx"), 2, "may show as 0.005% or as 0.5%");
}

TEST(names_survive_an_ascii_locale)
{
    write_workbook(notes, (named_text){"Doors", "name,250,500\nT\u00fcr,18,21\n"});
    setenv("PYTHONIOENCODING", "ascii", 1);
    assert_near(loss_db("lab.xlsx:T\u00fcr", "500"), 21, 1e-9);
}

TEST(of_two_sheets_with_bands_one_must_be_named)
{
    write_workbook(panes, doors);
    assert_exit(thruwall("materials lab.xlsx"), 2,
                "('Panes', 'Doors - May'); pick one, as in 'lab.xlsx:Panes'");
    assert_near(loss_db("lab.xlsx:panes:thick", "500"), 37, 1e-9);
    assert_near(loss_db("lab.xlsx:Doors - May:as-gains", "500"), 21, 1e-9);
}

TEST(a_scene_takes_a_sheet_and_suffixes)
{
    write_workbook(panes, doors);
    write_scene(
        "[0, 0, 1]", "[4, 0, 1]",
        "materials: ['lab.xlsx:Doors - May:as-gains']\n"
        "solids: [{name: w, material: Doors - May, box: {min: [2, -9, -9], max: [2.1, 9, 9]}}]\n");
    csv trace = trace_scene("");
    assert_near(csv_number(trace, csv_find(trace, "band_hz", "500"), "loss_db"), 21, 0.01);
}

TEST(a_workbook_that_cannot_be_read_says_why)
{
    write_file("cut.xlsx", "PK\3\4 and no more");
    assert_exit(thruwall("materials cut.xlsx"), 2, "cut.xlsx: this is a damaged workbook");
    setenv("PATH", "/nowhere", 1);
    assert_exit(thruwall("materials cut.xlsx"), 3, "apt install xlsx2csv");
}

TEST(a_refusal_names_the_suffix_that_settles_it)
{
    write_file("a.csv", "name,250,500,1000\n#1,-20,0,-30\n");
    assert_exit(thruwall("materials a.csv:zero-is-gap"), 2, "':as-gains'");
    assert_exit(thruwall("materials a.csv:as-gains"), 2, "':zero-is-gap'");
    assert_near(loss_db("a.csv:#1:zero-is-gap:as-gains", "500"), 25, 0.01);
}

static const char *const worded_bands[] = {
    "name,word,250,500\na,18,23,29\n", "name,250,500,word\na,23,29,35\n",
    "word,250,500\n18,23,29\n",        "Hz,a\nword,18\n250,23\n500,29\n",
    "word,18\n250,23\n500,29\n",       "Hz,a\n250,23\n500,29\nword,35\n",
    "Hz,a\n250,23\nword,29\n1000,35\n"};

TEST_LOOP(a_word_where_a_band_could_be_is_pointed_out, i, TW_COUNT(worded_bands))
{
    write_file("a.csv", worded_bands[i]);
    assert_exit(thruwall("materials a.csv"), 0, "'word' has a number and stands next to the bands");
}

TEST(usual_properties_beside_the_bands_pass_quietly)
{
    write_file("a.csv", "name,Thickness (mm),250,500,Rw (dB)\na,6,23,29,31\n");
    cli_outcome outcome = thruwall("materials a.csv");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_ptr_null(strstr(outcome.err, "next to the bands"));
}
